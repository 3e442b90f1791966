"""Writes the made-up tables in examples/. `make docs` runs it."""

import csv
import datetime
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parents[1] / "examples"

_REGIONS = ("North", "South", "East", "West", "north", "West ")


def customers(first: int, count: int) -> dict[str, list[object]]:
    """Who leaves depends on the plan, the months, the calls and the fee. Only those who left have an exit survey."""
    rng = np.random.RandomState(first)  # Unlike the newer generators, its stream is the same in every NumPy.
    plan = rng.choice(("monthly", "yearly", "two years"), count, p=(0.5, 0.3, 0.2))
    months, calls, fee = rng.randint(1, 72, count), rng.poisson(1.5, count), rng.uniform(15, 90, count)
    urge = 2.5 * (plan == "monthly") - months / 18 + 0.9 * calls + fee / 20 - 4.5
    left = urge + rng.logistic(size=count) > 0
    days = rng.randint(0, 360, count).tolist()
    return {
        "customer_id": [f"{number:05}" for number in rng.choice(9000, count, replace=False) + first],
        "last_contact": [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in days],
        "plan": list(plan),
        "months": list(months),
        "support_calls": list(calls),
        "monthly_fee": [f"${amount:.2f}" for amount in fee],
        "age": ["N/A" if rng.rand() < 0.05 else age for age in rng.randint(18, 80, count)],
        "region": list(rng.choice(_REGIONS, count)),
        "devices": list(rng.randint(1, 6, count)),
        "newsletter": list(rng.choice(("yes", "no"), count)),
        "exit_survey": [rng.randint(1, 6) if has_left else "" for has_left in left],
        "left": ["yes" if has_left else "no" for has_left in left],
    }


def genes() -> tuple[dict[str, list[object]], dict[str, list[object]]]:
    """A table with a gene in each row, and the classes of its samples."""
    rng, samples = np.random.RandomState(0), [f"S{number}" for number in range(1, 9)]
    expression: dict[str, list[object]] = {"gene": [f"G{number}" for number in range(1, 13)]}
    expression |= {sample: rng.normal(8, 1, 12).round(2).tolist() for sample in samples}
    return expression, {"sample": list(samples), "status": ["healthy", "ill"] * 4}


def _write(name: str, columns: dict[str, list[object]], delimiter: str = ",") -> None:
    with (FOLDER / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerows([columns, *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    _write("churn.csv", customers(1, 500))
    later = customers(10_000, 20)
    _write("next-month.csv", {name: cells for name, cells in later.items() if name not in ("exit_survey", "left")})
    expression, samples = genes()
    _write("expression.tsv", expression, "\t")
    _write("samples.csv", samples)
