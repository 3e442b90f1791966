"""Changed copies of frozen dataclasses."""

from typing import Any, Self


class Replaceable:
    def replace(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, whose checks would take a tenth of a small call's time. Caches stay behind."""
        fields, values = self.__dataclass_fields__, vars(self)  # type: ignore[attr-defined]
        assert changes.keys() <= fields.keys()
        changed = object.__new__(type(self))
        vars(changed).update(
            values if len(values) == len(fields) else {name: values[name] for name in fields}, **changes
        )
        return changed
