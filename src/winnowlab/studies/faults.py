"""Gathering a study's mistakes, to tell them all at once."""

import contextlib
from collections.abc import Iterator

from winnowlab.core.errors import InputError


class StudyError(InputError):
    """Its arguments are all the faults of a study."""

    @property
    def lines(self) -> list[str]:
        if len(self.args) == 1:
            return list(self.args)
        return [f"the study has {len(self.args)} faults, so nothing was run:", *(f"  - {one}" for one in self.args)]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class Faults:
    def __init__(self) -> None:
        self._found: dict[str, None] = {}

    def add(self, where: str, fault: str | InputError) -> None:
        self._found[f"{where}: {fault}" if where else str(fault)] = None

    @contextlib.contextmanager
    def at(self, where: str) -> Iterator[None]:
        """Note a mistake in the block, and go on after it."""
        try:
            yield
        except InputError as error:
            self.add(where, error)

    def raise_any(self) -> None:
        if self._found:
            raise StudyError(*self._found)
