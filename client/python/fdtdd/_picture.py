"""What the daemon draws."""

import pathlib

from ._address import Path


class Picture(bytes):
    """The bytes of a PNG file. A notebook shows it."""

    def save(self, path: Path) -> None:
        pathlib.Path(path).write_bytes(self)

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<fdtdd.Picture of {len(self)} bytes>"
