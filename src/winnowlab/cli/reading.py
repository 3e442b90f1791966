"""The reading options, as every command takes them."""

import dataclasses
from typing import Any

from cyclopts import Parameter

from winnowlab.files.options import ReadingOptions


@Parameter(name="*", group="Reading")
@dataclasses.dataclass(frozen=True, kw_only=True)
class Reading(ReadingOptions):
    def keywords(self) -> dict[str, Any]:
        """The options that were given, for `load`."""
        return self.given()
