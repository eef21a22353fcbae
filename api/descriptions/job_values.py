"""The kinds of value that all parts of a job share, as model/read/node.h reads them."""

import re
from typing import Any

from .limits import LIMITS
from .values import JOB_UNITS, Schema, described, exactly, integer, members, number, string

ANY_SIGN: Schema = {"type": "number"}
NOT_NEGATIVE: Schema = {"type": "number", "minimum": 0}
POSITIVE: Schema = {"type": "number", "exclusiveMinimum": 0}

COMMENT = described("A note for the reader, of any kind. It is ignored.", None, {})
COMPONENTS = ["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
AXES = ["x", "y", "z"]


def one_of(words: list[str]) -> Schema:
    """Editors offer the enum. The pattern lets in any letter case, as the parser does."""
    spelt = (re.sub("[a-z]", lambda c: f"[{c[0]}{c[0].upper()}]", word.lower()) for word in words)
    return {"type": "string", "anyOf": [{"enum": words}, {"pattern": f"^({'|'.join(spelt)})$"}]}


def keyword(text: str, words: list[str], **rules: Any) -> Schema:
    return described(text, None, one_of(words) | rules)


def closed(text: str, properties: dict[str, Schema], **rules: Any) -> Schema:
    """An object with no other keys, but for a comment."""
    known = members(properties | {"comment?": COMMENT})
    return described(text, None, known | {"additionalProperties": False} | rules)


def variants(text: str, key: str, kinds: dict[str, Schema]) -> Schema:
    """An object whose keys depend on the word at `key`. Each kind is a closed object."""
    branches = []
    for word, kind in kinds.items():
        tag = {key: keyword(kind["description"], [word])}
        condition = {"properties": {key: one_of([word])}, "required": [key]}
        branches.append({"if": condition, "then": kind | {"properties": tag | kind["properties"]}})
    choice = keyword("Which kind it is. The other keys depend on it.", list(kinds))
    return described(text, None, members({key: choice}) | {"allOf": branches})


def either(*keys: str) -> list[Schema]:
    """For "oneOf": just one of these keys is given."""
    return [{"required": [key]} for key in keys]


def name(text: str, **rules: Any) -> Schema:
    return string(text, maxLength=LIMITS["name_bytes"], **rules)


def positive(text: str, unit: str, **rules: Any) -> Schema:
    return described(text, unit, POSITIVE | rules)


def not_negative(text: str, unit: str, **rules: Any) -> Schema:
    return described(text, unit, NOT_NEGATIVE | rules)


def count(text: str, limit: str, **rules: Any) -> Schema:
    return integer(text, minimum=1, maximum=LIMITS[limit], **rules)


def length(text: str) -> Schema:
    return number(text, JOB_UNITS)


def point(text: str, **rules: Any) -> Schema:
    return described(f"{text}, as [x, y, z].", JOB_UNITS, exactly(3, ANY_SIGN) | rules)


def corners(thing: str) -> dict[str, Schema]:
    return {
        "min": point(f"The low corner of {thing}"),
        "max": point(f"The high corner of {thing}"),
    }


def per_axis(text: str, unit: str, value: Schema, **rules: Any) -> Schema:
    choices = {"anyOf": [value, exactly(3, value)]}
    return described(f"{text} One number, or [x, y, z].", unit, choices | rules)


def series(text: str, unit: str, value: Schema, limit: str) -> Schema:
    """A list or a range. A value of no type stands for a list of anything."""
    end = value or ANY_SIGN
    listed = {"type": "array", "items": value, "minItems": 1, "maxItems": LIMITS[limit]}
    spread = closed(
        "Evenly spaced values, with both ends.",
        {
            "from": described("The first value.", unit, end),
            "to": described("The last value.", unit, end),
            "count": count("How many values there are.", limit),
        },
    )
    return described(f"{text} A list, or a range.", unit, {"anyOf": [listed, spread]})


def material_name(text: str, **rules: Any) -> Schema:
    choices = "A name from `materials`, or the built-in `vacuum` or `pec`."
    return string(f"{text} {choices}", examples=["vacuum", "pec"], **rules)
