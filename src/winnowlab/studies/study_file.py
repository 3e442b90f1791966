"""Finding and reading a study's TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Any

from winnowlab.core.errors import InputError, unknown

FORMAT = 1
MOST_BYTES = 10_000_000


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.toml"))}


def find_study(given: str | os.PathLike[str]) -> Path:
    """A file, or else the shipped study of this name."""
    path, shipped = Path(given).expanduser(), shipped_studies()
    if path.suffix or path.name != given or (path.exists() and not path.is_dir()):
        return path
    if path.name not in shipped:
        raise unknown("study", path.name, shipped)
    return shipped[path.name]


def read_study_file(path: Path) -> dict[str, Any]:
    """Its keys, without the format. `make_plan` checks them."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES // 10**6} MB long; give a study file, not data")
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; give the path of a study file") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, which TOML must be; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}; mend it there") from error
    version = document.pop("format", None)
    if type(version) is not int or version < 1:
        raise InputError(f"{path} does not give its format; begin it with the line: format = {FORMAT}")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, and this winnowlab reads up to {FORMAT}; upgrade it")
    return {"title": path.stem, **document}
