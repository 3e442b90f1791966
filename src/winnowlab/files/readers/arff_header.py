"""The declarations of an ARFF file, and its way of quoting."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from winnowlab.core.errors import InputError
from winnowlab.files.readers.limits import check_columns

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{%]+)\s*(\{{|[a-z]+)(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}%]|[^\s,{{}}%]+", re.ASCII)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", **{mark: mark for mark in "\\'\"%"}}


class Attribute(NamedTuple):
    name: str
    type: Literal["numeric", "nominal", "string", "date"]
    labels: tuple[str, ...] = ()
    pattern: str = "yyyy-MM-dd'T'HH:mm:ss"


def read_attributes(header: str, source: str) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    check_columns(source, header.count("\n@"))
    for number, line in enumerate(header.split("\n"), 1):
        line = line.strip()
        if not line or line[0] == "%" or line[:9].lower() == "@relation":
            continue
        try:
            attribute = _attribute(line)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise InputError(f"attribute {attribute.name!r} is declared twice; rename one")
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
    if not attributes:
        raise InputError(f"{source} declares no attributes; add an @attribute line for each column")
    return list(attributes.values())


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    inner = token[1:-1] if len(token) > 1 and token[-1] == token[0] else token[1:].rstrip("\r")
    return _ESCAPE.sub(_unescape, inner) if "\\" in inner else inner


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, escape[0])


def _attribute(line: str) -> Attribute:
    declaration = _ATTRIBUTE.match(line)
    if not declaration:
        raise InputError(f"cannot read {line[:40]!r}; write @attribute NAME TYPE, or start a comment with %")
    name, declared, rest = unquote(declaration[1]), declaration[2].lower(), declaration[3]
    if declared in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if declared == "string":
        return Attribute(name, "string")
    tokens = _TOKEN.findall(rest)
    tokens = tokens[: tokens.index("%")] if "%" in tokens else tokens
    if declared == "date":
        has_pattern = tokens and tokens[0] != "{"
        return Attribute(name, "date", pattern=unquote(tokens[0])) if has_pattern else Attribute(name, "date")
    if declared == "{":
        return Attribute(name, "nominal", _labels(name, tokens))
    if declared == "relational":
        raise InputError(f"attribute {name!r} is relational, which a flat table cannot hold; flatten or remove it")
    raise InputError(
        f"attribute {name!r} has the unknown type {declaration[2]!r}; use numeric, string, date or {{labels}},"
        " and quote a name that holds a space"
    )


def _labels(name: str, tokens: list[str]) -> tuple[str, ...]:
    if "}" not in tokens:
        raise InputError(f"the labels of attribute {name!r} do not end; close them with }} on the same line")
    labels = tuple(map(unquote, tokens[: tokens.index("}")]))
    if len(set(labels)) < len(labels):
        repeated = Counter(labels).most_common(1)[0][0]
        raise InputError(f"attribute {name!r} declares {repeated!r} twice; remove one, or quote labels with spaces")
    return labels
