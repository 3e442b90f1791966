"""What every method is: a frozen dataclass with a name, described parameters and one text form."""

import dataclasses
import enum
import keyword
import types
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, dataclass_transform


class Takes(enum.Flag):
    """What a method accepts, beyond complete, dense, numeric columns. Each method opts into a numeric target."""

    NOMINAL = enum.auto()
    MISSING = enum.auto()
    SPARSE = enum.auto()
    WEIGHTS = enum.auto()
    CLASSES = enum.auto()
    MANY_CLASSES = enum.auto()
    NUMERIC_TARGET = enum.auto()
    ANYTHING = NOMINAL | MISSING | SPARSE | WEIGHTS | CLASSES | MANY_CLASSES
    ANY_TARGET = ANYTHING | NUMERIC_TARGET
    ONLY_NUMBERS = NOMINAL | MISSING | SPARSE | WEIGHTS | NUMERIC_TARGET


class About(NamedTuple):
    """A parameter's meaning, and the range of its value if that is a number."""

    doc: str
    at_least: float | None
    above: float | None
    at_most: float | None
    or_share: bool


def param(
    *,
    doc: str,
    default: Any = dataclasses.MISSING,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    or_share: bool = False,
    kw_only: bool = True,
) -> Any:
    """Declare a method's parameter.

    With `or_share`, it is a whole count or else a share up to 1.0. With `kw_only=False` it may go without its name:
    `top(info_gain)`.
    """
    about = About(doc, at_least, above, at_most, or_share)
    return dataclasses.field(default=default, kw_only=kw_only, metadata={"about": about})


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(param,))
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True, repr=False)(cls)


class Method(_Frozen):
    """Constructors only store: `catalog.resolve` checks each parameter against its type and range."""

    name: ClassVar[str]
    kind: ClassVar[str]
    takes: ClassVar[Takes] = Takes.ANYTHING
    stand_in: ClassVar[str] = ""  # the method to use for a kind of target that this one refuses

    def __init_subclass__(cls, name: str | None = None, kind: str | None = None) -> None:
        super().__init_subclass__()
        if name:
            cls.name = name
        if kind:
            cls.kind = kind

    def check_parameters(self) -> None:
        """Raise `InputError` if parameters that are valid one by one do not go together."""

    def parts(self) -> Iterator["Method"]:
        """This method, and every method nested in its parameters."""
        yield self
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Method):
                    yield from item.parts()

    def __repr__(self) -> str:
        """The text form, without the parameters that are at their defaults."""
        arguments = []
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is field.default or as_text(value) == as_text(field.default):
                continue
            if field.kw_only:
                arguments.append(f"{field.name}={as_text(value)}")
            else:
                arguments.extend(map(as_text, value if isinstance(value, tuple) else (value,)))
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name


def as_text(value: object) -> str:
    """A parameter's value as the text form writes it."""
    if isinstance(value, str) and value.isascii() and value.isidentifier() and not keyword.iskeyword(value):
        return value
    if isinstance(value, tuple):
        return f"[{', '.join(map(as_text, value))}]"
    if isinstance(value, types.FunctionType):
        return value.__name__  # Its repr holds an address, which changes from run to run.
    return repr(value)
