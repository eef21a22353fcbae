"""The words in which both descriptions are written. Each makes a piece of JSON Schema.

They use only what draft 7, which editors know best, shares with OpenAPI's draft 2020-12.
"""

from typing import Any

Schema = dict[str, Any]

# Two values of "x-unit" that are no symbols.
PLAIN = "1"
JOB_UNITS = "units"


def described(text: str, unit: str | None, schema: Schema) -> Schema:
    """Editors show no "x-unit", so the description names the unit too."""
    if unit is None:
        return {"description": text} | schema
    ending = {PLAIN: "", JOB_UNITS: " Unit: the job's `units`."}.get(unit, f" Unit: {unit}.")
    return {"description": text + ending, "x-unit": unit} | schema


def number(text: str, unit: str, **rules: Any) -> Schema:
    return described(text, unit, {"type": "number"} | rules)


def integer(text: str, unit: str = PLAIN, **rules: Any) -> Schema:
    return described(text, unit, {"type": "integer"} | rules)


def string(text: str, **rules: Any) -> Schema:
    return described(text, None, {"type": "string"} | rules)


def boolean(text: str, **rules: Any) -> Schema:
    return described(text, None, {"type": "boolean"} | rules)


def array(text: str, items: Schema, unit: str | None = None, **rules: Any) -> Schema:
    return described(text, unit, {"type": "array", "items": items} | rules)


def exactly(count: int, items: Schema) -> Schema:
    return {"type": "array", "items": items, "minItems": count, "maxItems": count}


def members(properties: dict[str, Schema]) -> Schema:
    """An object. A key that ends in "?" may be left out."""
    required = [key for key in properties if not key.endswith("?")]
    named = {key.removesuffix("?"): value for key, value in properties.items()}
    return {"type": "object", "properties": named} | ({"required": required} if required else {})
