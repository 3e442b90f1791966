"""The versions that a study's numbers come from."""

import functools
import platform
from importlib import metadata


@functools.cache
def version(package: str = "winnowlab") -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "source"  # It is run from a checkout.


def versions() -> dict[str, str]:
    packages = ("winnowlab", "numpy", "numba", "scipy", "scikit-learn")
    return {**{name: version(name) for name in packages}, "python": platform.python_version()}
