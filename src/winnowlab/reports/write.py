"""Writing a report: the page alone, or a folder with its figures and tables too."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from winnowlab.core.errors import InputError
from winnowlab.files.atomic import PathLike, check_output, made_folder, replacing, write_text
from winnowlab.reports.outline import Chart, Page, Table

PAGE, FIGURES, TABLES = "report.html", "figures", "tables"
_LIST = ".report-files"
_OWN_FILE = re.compile(rf"^(?:{FIGURES}|{TABLES})/[a-z0-9_-]+\.[a-z]+$", re.MULTILINE)


def check_report(path: PathLike, inputs: Sequence[object] = ()) -> None:
    """Refuse, before the work, a place where the report could not be written."""
    if not os.fspath(path):
        raise InputError("the report has no name; give a file that ends in .html, or a folder")
    if not _is_folder(path):
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"a report is HTML, but {path} is not; end it in .html, or in / for a folder with figures")
        return check_output(path, inputs)
    folder = Path(path).expanduser()
    for place in (folder, folder / FIGURES, folder / TABLES):
        if place.exists() and not place.is_dir():
            raise InputError(f"{place} is a file, where the report needs a folder; write elsewhere")
    check_output(folder / PAGE if folder.exists() else folder, inputs)
    for name in _written_before(folder):
        if (folder / name).exists():
            check_output(folder / name, inputs)
    return None


def write_report(page: Page, path: PathLike) -> Path:
    """Give the path of the page."""
    from winnowlab.reports.canvas import FORMATS, rendered
    from winnowlab.reports.html import as_html
    from winnowlab.reports.tables import as_csv, as_latex

    check_report(path, page.inputs)
    parts = [(name, part) for _, name, part in page.named_parts()]
    figures = {name: part.draw() for name, part in parts if isinstance(part, Chart)}
    tables = {name: part for name, part in parts if isinstance(part, Table)}
    svgs = {name: rendered(figure, "svg") for name, figure in figures.items()}
    grids = {name: table.grid() for name, table in tables.items()}
    if _is_folder(path):
        files = {
            f"{FIGURES}/{name}.{ending}": svgs[name] if ending == "svg" else rendered(figure, ending)
            for name, figure in figures.items()
            for ending in FORMATS
        }
        for name, grid in grids.items():
            # Without the mark that utf-8-sig writes, Excel garbles every letter beyond ASCII.
            files[f"{TABLES}/{name}.csv"] = as_csv(grid).encode("utf-8-sig", "backslashreplace")
            files[f"{TABLES}/{name}.tex"] = as_latex(grid, tables[name].formats).encode()
        _replace_files(made_folder(path), files, page.inputs)
        path = Path(path, PAGE)
    write_text(path, as_html(page, svgs, grids), page.inputs)
    return Path(path).expanduser()


def _replace_files(folder: Path, files: dict[str, bytes], inputs: Iterable[object]) -> None:
    """What only an earlier report wrote is removed, as it would pass for a part of this one."""
    for name, content in files.items():
        made_folder((folder / name).parent)
        with replacing(folder / name, inputs) as draft:
            draft.write_bytes(content)
    for name in _written_before(folder) - files.keys():
        (folder / name).unlink(missing_ok=True)
    write_text(folder / _LIST, "".join(f"{name}\n" for name in files))


def _written_before(folder: Path) -> set[str]:
    listed = folder / _LIST
    return set(_OWN_FILE.findall(listed.read_text("ascii", "replace"))) if listed.is_file() else set()


def _is_folder(path: PathLike) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or not Path(path).suffix or Path(path).expanduser().is_dir()
