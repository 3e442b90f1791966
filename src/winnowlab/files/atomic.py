"""Writing a file whole or not at all, and never over an input."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from winnowlab.core.errors import InputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of `inputs` under any name. Call it before the work.

    Inputs that are not paths of files, such as frames or None, are passed over.
    """
    with _as_input_error(path):
        target = _real(path)
        if any(_is_same_file(target, source) for source in inputs):
            raise InputError(f"{path} is an input, and would be overwritten; write to another file")
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a {'folder' if target.is_dir() else 'device or pipe'}; name a file")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}, as there is no folder {target.parent}; create it first")
        if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise InputError(f"cannot write {path}, as it or its folder is read-only; write elsewhere")


def check_outputs(paths: Iterable[PathLike | None], inputs: Iterable[object] = ()) -> None:
    """`check_output` for each path that is given, and refuse two that name one file."""
    inputs, seen = list(inputs), set()
    for path in paths:
        if path is not None:
            check_output(path, inputs)
            if _real(path) in seen:
                raise InputError(f"two outputs would both be written to {path}; give each a file of its own")
            seen.add(_real(path))


@contextlib.contextmanager
def replacing(path: PathLike, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Give a draft, with the same ending, to write to. It takes the place of `path` if the block ends well."""
    check_output(path, inputs)
    target = _real(path)
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{Path(path).suffix}")
    with _as_input_error(path):
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str, inputs: Iterable[object] = ()) -> None:
    with replacing(path, inputs) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def made_folder(path: PathLike) -> Path:
    folder = Path(path).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}; name another") from error
    return folder


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _is_same_file(target: Path, source: object) -> bool:
    try:
        return isinstance(source, str | os.PathLike) and target.samefile(_real(source))
    except OSError:
        return False


@contextlib.contextmanager
def _as_input_error(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}; write elsewhere") from error
