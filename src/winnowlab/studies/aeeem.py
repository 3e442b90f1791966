"""The AEEEM tables with 76 features: 61 from an ARFF file, and 15 change metrics from a CSV file.

The ARFF files do not name their rows. They list them as a `java.util.Hashtable` lists the CSV file's class names.
"""

from collections.abc import Sequence
from pathlib import Path

from winnowlab.core.errors import InputError

PARTS = {
    f"aeeem/joined-76/{short}.arff": (f"aeeem/{short}.arff", f"aeeem/change-metrics/{long}.csv")
    for short, long in {"EQ": "equinox", "JDT": "jdt", "LC": "lucene", "ML": "mylyn", "PDE": "pde"}.items()
}
_METRICS, _BUGS = slice(1, 16), 16
_FIRST_BUCKETS, _LOAD_FACTOR = 11, 0.75


def joined(arff: Path, change_metrics: Path) -> str:
    """An ARFF file, with every value as it is written in its source."""
    head, _, body = arff.read_text(encoding="latin-1").partition("@data")
    rows = [line.rpartition(",") for line in body.split()]
    lines = change_metrics.read_text(encoding="latin-1").splitlines()
    table = [[field.strip() for field in line.split(";")] for line in lines if line.count(";") > _BUGS]
    changes = [table[1 + at] for at in hashtable_order([fields[0] for fields in table[1:]])]
    if not rows or [label for *_, label in rows] != ["clean" if one[_BUGS] == "0" else "buggy" for one in changes]:
        raise InputError(f"{arff} and {change_metrics} disagree on which rows are buggy; use the published files")
    *features, target = head.strip().splitlines()
    added = [f"@attribute {name} numeric" for name in table[0][_METRICS]]
    data = [",".join((values, *one[_METRICS], label)) for (values, _, label), one in zip(rows, changes, strict=True)]
    return "\n".join((*features, *added, target, "@data", *data, ""))


def hashtable_order(keys: Sequence[str]) -> list[int]:
    """The positions of distinct keys, as a Hashtable lists them: the last bucket first, and in each the newest."""
    hashes = [_java_hash(key) for key in keys]

    def listed(arrivals: list[int], n_buckets: int) -> list[int]:
        return sorted(arrivals, key=lambda at: hashes[at] % n_buckets)[::-1]

    arrivals: list[int] = []
    n_buckets = _FIRST_BUCKETS
    for position in range(len(keys)):
        if position >= int(n_buckets * _LOAD_FACTOR):
            arrivals, n_buckets = listed(arrivals, n_buckets), 2 * n_buckets + 1
        arrivals.append(position)
    return listed(arrivals, n_buckets)


def _java_hash(text: str) -> int:
    """`String.hashCode`, without its sign bit."""
    value = 0
    for character in text:
        value = (31 * value + ord(character)) % 2**31
    return value
