"""The studies that come with winnowlab."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from winnowlab.core.errors import InputError
from winnowlab.files.atomic import PathLike, write_text
from winnowlab.reports.display import Block, Grid, Shown
from winnowlab.studies.study_file import find_study, read_study_file, shipped_studies


class ShippedStudies(Shown):
    def to_json(self) -> dict[str, Any]:
        return {name: read_study_file(path)["title"] for name, path in shipped_studies().items()}

    def blocks(self) -> Iterator[Block]:
        yield Grid(("study", "title"), list(self.to_json().items()))
        yield "`winnowlab study NAME --out results/` runs one, and `winnowlab study NAME --copy my.toml` copies it."


def copy_study(name: str, path: PathLike) -> None:
    """Write a study to a new file, to edit."""
    study = find_study(name)
    if study not in shipped_studies().values():
        raise InputError(f"{name} is a file of your own; only a shipped study is copied by name")
    if Path(path).expanduser().exists():
        raise InputError(f"{path} exists, and may hold your changes; name a new file")
    write_text(path, study.read_text(encoding="utf-8"))
