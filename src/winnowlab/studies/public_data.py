"""Public data, which a study names as `public:uci/wine.data`: from the user's folder, or else downloaded once."""

import dataclasses
import fnmatch
import functools
import gzip
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from winnowlab.core.errors import InputError, unknown
from winnowlab.core.progress import track
from winnowlab.files.atomic import PathLike, made_folder, replacing, write_text
from winnowlab.studies import aeeem

PUBLIC = "public:"


class Origin(NamedTuple):
    credit: str
    url: str
    sha256: str
    gunzip: bool = False


@functools.cache
def origins() -> Mapping[str, Origin]:
    sets = tomllib.loads(Path(__file__).with_name("origins.toml").read_text(encoding="utf-8"))["sets"]
    return {name: Origin(one["credit"], **file) for one in sets for name, file in one["files"].items()}


def is_public(source: object) -> bool:
    return isinstance(source, str) and source.startswith(PUBLIC)


def matching(pattern: str) -> list[str]:
    """The public names that a name or a pattern stands for. As in a shell, a star stops at a slash."""
    known = sorted(PUBLIC + name for name in (*origins(), *aeeem.PARTS))
    matches = [name for name in known if name.count("/") == pattern.count("/") and fnmatch.fnmatchcase(name, pattern)]
    if not matches:
        raise unknown("public file", pattern, known)
    return matches


@dataclasses.dataclass
class PublicData:
    """It notes the credit of each file that it hands out."""

    folder: Path | None
    credits: dict[str, None] = dataclasses.field(default_factory=dict)

    @classmethod
    def within(cls, data_dir: PathLike | None) -> "PublicData":
        given = data_dir or os.environ.get("WINNOWLAB_DATA")
        return cls(Path(given).expanduser() if given else None)

    def located(self, source: Any) -> Any:
        """The path of a public file. Any other source stays as it is."""
        if not is_public(source):
            return source
        if self.folder and not self.folder.is_dir():
            raise InputError(f"there is no folder {self.folder}; check --data-dir or WINNOWLAB_DATA")
        name, *others = (match.removeprefix(PUBLIC) for match in matching(source))
        if others:
            raise InputError(f"{source} matches several files; name one")
        self.credits |= {origins()[part].credit: None for part in aeeem.PARTS.get(name, [name])}
        return self._path(name)

    def _path(self, name: str) -> Path:
        if self.folder and (self.folder / name).is_file():
            return self.folder / name
        if name not in aeeem.PARTS:
            return _downloaded(name, origins()[name])
        text, path = aeeem.joined(*map(self._path, aeeem.PARTS[name])), _cache() / name
        made_folder(path.parent)
        write_text(path, text)
        return path


def _cache() -> Path:
    import pooch

    return Path(os.environ.get("WINNOWLAB_CACHE") or pooch.os_cache("winnowlab")).expanduser()


def _downloaded(name: str, origin: Origin) -> Path:
    """Pooch checks the cached copy each time, and moves a download into the cache only once it has passed."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    path = _cache() / name
    fetched = path.with_name(path.name + ".gz" * origin.gunzip)
    cure = f"save it as {name} in a folder, and name that with --data-dir"
    try:
        with track(f"fetching {name}"):
            pooch.retrieve(origin.url, f"sha256:{origin.sha256}", fetched.name, made_folder(path.parent))
    except OSError as error:
        raise InputError(f"cannot download {name} from {origin.url} ({type(error).__name__}); {cure}") from error
    except ValueError as error:
        raise InputError(f"{name} from {origin.url} has the wrong checksum; find a true copy, {cure}") from error
    if origin.gunzip:
        with replacing(path) as draft:
            draft.write_bytes(gzip.decompress(fetched.read_bytes()))
    return path
