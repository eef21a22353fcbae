"""A file on the daemon, read by ranges. So one monitor comes without all the others."""

import io
from typing import Any

from ._http import Connection

_BUFFER_BYTES = 1 << 16  # HDF5 reads its tables in many small pieces
_PIECE_BYTES = 1 << 24


def open_remote(connection: Connection, path: str) -> io.BufferedReader:
    return io.BufferedReader(_Ranges(connection, path), _BUFFER_BYTES)


class _Ranges(io.RawIOBase):
    def __init__(self, connection: Connection, path: str) -> None:
        self._connection, self._path, self._position = connection, path, 0
        self._size = connection.persist(self._ask_size)

    def _ask_size(self) -> int:
        # The refusal of a HEAD would not say why.
        with self._connection.open("GET", self._path, headers={"Range": "bytes=0-0"}) as reply:
            return int(reply.headers["Content-Range"].rpartition("/")[2])

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), self._size - self._position, _PIECE_BYTES)
        if size <= 0:
            return 0
        wanted = {"Range": f"bytes={self._position}-{self._position + size - 1}"}
        buffer[:size] = self._connection.fetch("GET", self._path, headers=wanted)
        self._position += size
        return size
