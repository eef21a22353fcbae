"""Turns a dict or a file into the text of a job, with uploads' ids in place of its files.

It judges nothing: whatever can be written as JSON goes to the daemon.
"""

import hashlib
import io
import json
import math
import os
import pathlib
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._address import Path
from ._errors import Error
from ._http import BLOCK_BYTES, Connection

Document = Mapping[str, Any] | Path

_ID_PREFIX = "sha256:"
_READABLE_BYTES = 1 << 16
_FILE = re.compile(r"/objects/\d+/file")
_SWEPT = re.compile(r"/sweep(?:/\d+)?/(?P<pointer>~1[^/]*)/\d+(?P<rest>.*)")


def encode(connection: Connection, document: Document) -> bytes:
    if not isinstance(document, str | os.PathLike):
        return _dump(_Converter(connection, pathlib.Path()).convert(document))
    path = pathlib.Path(document)
    content = path.read_bytes()
    try:
        tree = json.loads(content, object_pairs_hook=_without_repeats)
        converted = _Converter(connection, path.parent).convert(tree)
    except (ValueError, RecursionError):
        return content  # Broken JSON goes as it is, for the daemon to say where.
    return content if converted == tree else _dump(converted)


def upload(connection: Connection, source: Path | NDArray[Any]) -> str:
    if isinstance(source, np.ndarray):
        content = io.BytesIO()
        np.save(content, source, allow_pickle=False)
        return _send_if_new(connection, content)
    with open(source, "rb") as file:
        return _send_if_new(connection, file)


def _send_if_new(connection: Connection, content: IO[bytes]) -> str:
    content.seek(0)
    digest = hashlib.sha256()
    while block := content.read(BLOCK_BYTES):
        digest.update(block)
    upload_id = _ID_PREFIX + digest.hexdigest()
    # If the question itself fails, so will the upload, and with a better message.
    with suppress(Error), connection.open("HEAD", f"/v1/files/{upload_id}"):
        return upload_id
    return str(connection.json("POST", "/v1/files", content)["id"])


class _Converter:
    """Makes a copy of plain JSON types. Relative paths start at `folder`."""

    def __init__(self, connection: Connection, folder: pathlib.Path) -> None:
        self._connection, self._folder = connection, folder

    def convert(self, value: Any, place: str = "") -> Any:
        if isinstance(value, str | os.PathLike | np.ndarray) and _names_file(place):
            return self._upload(value, place)
        if hasattr(value, "__array__"):  # NumPy's arrays and scalars, and those that xarray gives
            value = np.asarray(value).tolist()
        if isinstance(value, Mapping):
            return {
                str(key): self.convert(item, f"{place}/{_escape(str(key))}")
                for key, item in value.items()
            }
        if isinstance(value, list | tuple | range):
            return [self.convert(item, f"{place}/{index}") for index, item in enumerate(value)]
        if isinstance(value, str | int | None) or (
            isinstance(value, float) and math.isfinite(value)
        ):
            return value
        raise Error("invalid_json", f"{value!r} cannot be written as JSON", place)

    def _upload(self, source: Path | NDArray[Any], place: str) -> str:
        if isinstance(source, str) and source.startswith(_ID_PREFIX):
            return source
        try:
            return upload(
                self._connection,
                source if isinstance(source, np.ndarray) else self._folder / source,
            )
        except Error as error:
            raise type(error)(error.code, error.message, place) from None
        except (OSError, ValueError) as error:
            raise Error("usage", f"cannot upload it: {error}", place) from None


def _dump(document: Any) -> bytes:
    # People read a short job back, in the dashboard's editor. A long one must fit the body's limit.
    compact = json.dumps(document, separators=(",", ":"))
    return (compact if len(compact) > _READABLE_BYTES else json.dumps(document, indent=2)).encode()


def _escape(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")


def _names_file(place: str) -> bool:
    """A value in a sweep's list counts as lying where the list's key points."""
    if swept := _SWEPT.fullmatch(place):
        place = swept["pointer"].replace("~1", "/") + swept["rest"]
    return bool(_FILE.fullmatch(place))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a key is repeated")
    return members
