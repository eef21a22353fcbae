"""Reads the binary stream of docs/formats.md, and takes it up again by cursor when it breaks."""

import json
import math
import struct
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import urllib3
from numpy.typing import NDArray

from ._errors import Error, NoDaemonError
from ._http import Connection, Json, Outage, route

_MAGIC = struct.pack("<4sI", b"FDTS", 1)
_FRAME = struct.Struct("<II")
_PROBE = struct.Struct("<IIqII72s")
_SNAPSHOT = struct.Struct("<IIqqIHH72s")
_KIND_JSON, _KIND_PROBE, _KIND_SNAPSHOT = 1, 2, 3

# With any other state, an end record says that the daemon is stopping.
_FINAL_STATES = ("succeeded", "failed", "cancelled", "deleted")


@dataclass(frozen=True, eq=False)
class Samples:
    """Some steps of a probe, or one frame of a snapshot. `samples["Ez"]` is a component."""

    monitor: str
    step: int
    """That of the first sample."""
    t: NDArray[np.float64] = field(repr=False)
    fields: Mapping[str, NDArray[np.floating[Any]]] = field(repr=False)
    """Each is [t] for a probe, and [t][z][y][x] for a snapshot."""
    description: Json = field(repr=False)
    """The monitor, as the stream's header has it: a probe's `position`, a snapshot's `z` to `x`."""
    run: int
    point: int | None
    swept: Json
    """The values of this point of a sweep, by their JSON Pointers."""

    def __getitem__(self, component: str) -> NDArray[np.floating[Any]]:
        return self.fields[component]


def follow(connection: Connection, path: str, query: Json) -> Generator[Samples, None, Json]:
    """Gives each sample once, and returns the end record."""
    decoder, outage = _Decoder(), Outage(connection.retry)
    while True:
        resumed = route(path, query | {"format": "binary", "cursor": decoder.cursor})
        try:
            with connection.open("GET", resumed) as reply:
                for kind, body in _frames(reply):
                    record = decoder.take(kind, body)
                    if isinstance(record, Samples):
                        outage.end()
                        yield record
                    elif record.get("type") == "progress":
                        outage.end()
                    elif record.get("type") == "end" and record["state"] in _FINAL_STATES:
                        return record
            cause = "broke off, or the daemon is stopping"
            raise NoDaemonError("no_daemon", f"the stream from {connection.address.text} {cause}")
        except NoDaemonError as error:
            outage.sit_out(error)


def _frames(reply: urllib3.BaseHTTPResponse) -> Iterator[tuple[int, bytes]]:
    magic = reply.read(len(_MAGIC))
    if not _MAGIC.startswith(magic):
        raise Error("bad_reply", "the stream is not of a version that this package reads")
    while len(head := reply.read(_FRAME.size)) == _FRAME.size:
        kind, size = _FRAME.unpack(head)
        if len(body := reply.read(size)) == size:
            yield kind, body


class _Decoder:
    """Outlives a connection, which may break between the pieces of a large frame."""

    def __init__(self) -> None:
        self.cursor: str | None = None
        self._header: Json = {}  # or the last point's record, which replaces it
        self._frames: dict[int, NDArray[Any]] = {}

    def take(self, kind: int, body: bytes) -> Samples | Json:
        """An empty record stands for a piece of a frame, and for a kind that is unknown."""
        if kind == _KIND_PROBE:
            return self._take_probe(body)
        if kind == _KIND_SNAPSHOT:
            return self._take_snapshot(body) or {}
        record: Json = json.loads(body) if kind == _KIND_JSON else {}
        if record.get("type") in ("header", "point"):
            self._header = record
        return record

    def _take_probe(self, body: bytes) -> Samples:
        index, run, step, steps, components, cursor = _PROBE.unpack_from(body)
        values = np.frombuffer(body, "<f8", offset=_PROBE.size).reshape(components, steps)
        self.cursor = cursor.rstrip(b"\0").decode()
        return self._samples(index, run, step, values.copy())

    def _take_snapshot(self, body: bytes) -> Samples | None:
        index, run, step, first, points, components, width, cursor = _SNAPSHOT.unpack_from(body)
        self.cursor = cursor.rstrip(b"\0").decode()
        shape = self._header["monitors"][index]["shape"]
        piece = np.frombuffer(body, f"<f{width}", components * points, _SNAPSHOT.size)
        if index not in self._frames:
            self._frames[index] = np.full((components, math.prod(shape)), np.nan, piece.dtype)
        self._frames[index][:, first : first + points] = piece.reshape(components, points)
        if first + points < math.prod(shape):
            return None
        frame = self._frames.pop(index).reshape(components, 1, *shape)
        return self._samples(index, run, step, frame)

    def _samples(self, index: int, run: int, step: int, values: NDArray[Any]) -> Samples:
        monitor = self._header["monitors"][index]
        return Samples(
            monitor=monitor["name"],
            step=step,
            t=np.arange(step, step + values.shape[1]) * self._header["dt"],
            fields=dict(zip(monitor["components"], values, strict=True)),
            description=monitor,
            run=run,
            point=self._header.get("point"),
            swept=self._header.get("values", {}),
        )
