"""Turns a dict or a file into the text of a job, with uploads' ids in place of its files.

It judges nothing: whatever can be written as JSON goes to the daemon.
"""

import json
import math
import os
import pathlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._errors import Error
from ._http import Connection, Path
from ._uploads import ID_PREFIX, cannot_read, upload

Document = Mapping[str, Any] | Path

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_FILE = re.compile(r"/objects/\d+/file")
_SWEPT = re.compile(r"/sweep(?:/\d+)?/(?P<pointer>~1[^/]*)/\d+(?P<rest>.*)")


def encode(connection: Connection, document: Document) -> bytes:
    if not isinstance(document, str | os.PathLike):
        return _lay_out(_Converter(connection, pathlib.Path()).convert(document)).encode()
    path = pathlib.Path(document)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise cannot_read(path, error) from None
    try:
        text = content.decode()
        tree = json.loads(
            text.removeprefix("\ufeff"),
            object_pairs_hook=_without_repeats,
            parse_float=_finite,
            parse_constant=_finite,
        )
        converted = _Converter(connection, path.parent).convert(tree)
    except (ValueError, RecursionError):
        return content  # Broken JSON goes as it is, for the daemon to say where.
    return _replace_strings(text, _strings_in(converted)).encode()


class _Converter:
    """Makes a copy of plain JSON types. Relative paths start at `folder`."""

    def __init__(self, connection: Connection, folder: pathlib.Path) -> None:
        self._connection, self._folder = connection, folder
        self._ids: dict[pathlib.Path, str] = {}

    def convert(self, value: Any, place: str = "") -> Any:
        if isinstance(value, str | os.PathLike | np.ndarray) and _names_file(place):
            try:
                return self._upload(value)
            except Error as error:
                raise type(error)(error.code, error.message, place) from None
        if isinstance(value, Mapping):
            return {
                str(key): self.convert(item, f"{place}/{_escape(str(key))}")
                for key, item in value.items()
            }
        if isinstance(value, list | tuple | range) or np.ndim(value) > 0:
            return [self.convert(item, f"{place}/{index}") for index, item in enumerate(value)]
        return _scalar(value, place)

    def _upload(self, source: Any) -> str:
        if isinstance(source, np.ndarray):
            return upload(self._connection, source)
        if isinstance(source, str) and source.startswith(ID_PREFIX):
            return source
        path = self._folder / source
        if path not in self._ids:
            self._ids[path] = upload(self._connection, path)
        return self._ids[path]


def _scalar(value: Any, place: str) -> Any:
    if hasattr(value, "__array__"):  # NumPy's scalars, and those that xarray gives
        value = np.asarray(value).item()
    if isinstance(value, float) and not math.isfinite(value):
        raise Error("invalid_json", f"JSON has no {value}: give a finite number", place)
    if not isinstance(value, str | int | float | None):
        raise Error("invalid_json", f"JSON has no value of the type {type(value).__name__}", place)
    return value


def _escape(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")


def _names_file(place: str) -> bool:
    """A value in a sweep's list counts as lying where the list's key points."""
    if swept := _SWEPT.fullmatch(place):
        place = swept["pointer"].replace("~1", "/") + swept["rest"]
    return bool(_FILE.fullmatch(place))


def _lay_out(value: Any, indent: str = "") -> str:
    """A line for each key of the job, and for each object in a list: people read it back."""
    deeper = indent + "  "
    if isinstance(value, dict) and not indent:
        lines = [f"{json.dumps(key)}: {_lay_out(item, deeper)}" for key, item in value.items()]
        ends = "{}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        lines, ends = [_lay_out(item, deeper) for item in value], "[]"
    else:
        return json.dumps(value)
    return f"{ends[0]}\n{deeper}" + f",\n{deeper}".join(lines) + f"\n{indent}{ends[1]}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("a number is not finite")
    return number


def _strings_in(value: Any) -> Iterator[str]:
    """Keys and values, in the order of the text."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from _strings_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from _strings_in(item)


def _replace_strings(text: str, strings: Iterator[str]) -> str:
    """Every other byte stays, so that the daemon keeps the file as its author wrote it."""

    def replace(token: re.Match[str]) -> str:
        string = next(strings)
        return token[0] if json.loads(token[0]) == string else json.dumps(string)

    return _STRING.sub(replace, text)
