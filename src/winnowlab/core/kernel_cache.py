"""Where compiled kernels are kept, and when they are stale."""

import contextlib
import functools
import hashlib
import os
import stat
import sys
import tempfile
from pathlib import Path

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserWideCacheLocator

_PACKAGE = __name__.partition(".")[0]


class _InTemporaryFolder(UserWideCacheLocator):  # type: ignore[misc]
    """For containers and clusters in which neither the package's folder nor the home folder can be written."""

    def get_cache_path(self) -> str:
        return str(private_folder() / self.get_suitable_cache_subpath(self._py_file))


class _Places(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*CompileResultCacheImpl._locator_classes, _InTemporaryFolder)


class KernelCache(FunctionCache):  # type: ignore[misc]
    _impl_class = _Places

    def _index_key(self, signature: object, codegen: object) -> tuple[object, str]:
        """Numba watches only a kernel's own file, and would keep stale copies of helpers from other files."""
        return super()._index_key(signature, codegen), _source_digest(self._py_func.__module__)

    def save_overload(self, signature: object, compiled: object) -> None:
        with contextlib.suppress(OSError):  # A full disk costs the next run some time, and this one nothing.
            super().save_overload(signature, compiled)


def private_folder() -> Path:
    """A cache is code, so a folder that another user could have filled is refused."""
    if sys.platform == "win32":  # There, each user has a temporary folder.
        return Path(tempfile.gettempdir(), f"{_PACKAGE}-kernels")
    folder = Path(tempfile.gettempdir(), f"{_PACKAGE}-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not this user's alone")
    return folder


@functools.cache
def _source_digest(module_name: str) -> str:
    """A hash of a module's source, and of every module whose compiled functions it imports."""
    module = sys.modules[module_name]
    compiled = (value for value in vars(module).values() if numba.extending.is_jitted(value))
    used = {value.py_func.__module__ for value in compiled} - {module_name}
    digests = [_source_digest(name) for name in sorted(used) if name.startswith(_PACKAGE)]
    return hashlib.sha256(Path(str(module.__file__)).read_bytes() + "".join(digests).encode()).hexdigest()
