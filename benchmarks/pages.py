"""The benchmarks write their figures into the docs, between marks."""

from benchmarks.harness import ROOT


def rewrite(page: str, mark: str, text: str) -> None:
    path = ROOT / "docs" / page
    path.write_text(with_section(path.read_text(encoding="utf-8"), mark, text), encoding="utf-8")


def with_section(page: str, mark: str, text: str) -> str:
    opening = f"<!-- {mark} -->\n"
    start = page.index(opening) + len(opening)
    return f"{page[:start]}{text}\n{page[page.index('<!-- end -->', start) :]}"
