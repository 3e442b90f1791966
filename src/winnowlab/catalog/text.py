"""Parsing the text form. It is read with `ast` and never evaluated."""

import ast
import warnings
from typing import NamedTuple

from winnowlab.core.errors import InputError

MOST_CHARACTERS = 100_000
MOST_NESTING = 20
_SHOWN_CHARACTERS = 60


class Call(NamedTuple):
    """A method as written. Its arguments are calls, strings, numbers, booleans, None, or lists of these."""

    name: str
    positional: list[object]
    named: dict[str, object]


def parse(text: str) -> Call:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a method's text is over {MOST_CHARACTERS:,} characters long; shorten it")
    shown = repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "...")
    try:
        with warnings.catch_warnings(action="ignore"):
            value = _value(ast.parse(text.strip(), mode="eval").body, 0)
    except SyntaxError as error:
        cause = error.msg
    except (RecursionError, MemoryError):
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    else:
        if isinstance(value, Call | str):
            return value if isinstance(value, Call) else Call(value, [], {})
        cause = "it names no method"
    raise InputError(f"cannot read {shown}: {cause}; write it like top(info_gain, k=10)")


def _value(node: ast.expr, depth: int) -> object:
    if depth > MOST_NESTING:
        raise ValueError(f"it is nested more than {MOST_NESTING} deep")
    match node:
        case ast.Name(id=word):
            return word
        case ast.Constant(value=str() | int() | float() | None as constant):
            return constant
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item, depth + 1) for item in items]
        case ast.Call(func=ast.Name(id=name), args=positional, keywords=keywords):
            named = {keyword.arg: _value(keyword.value, depth + 1) for keyword in keywords if keyword.arg}
            if len(named) < len(keywords):
                raise ValueError(f"{name} is given a parameter twice, or with **")
            return Call(name, [_value(item, depth + 1) for item in positional], named)
    raise ValueError(f"the part at character {node.col_offset + 1} is not a name, a value, a list or a call")
