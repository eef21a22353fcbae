"""Sends meshes and voxel arrays, unless the daemon has them."""

import hashlib
import io
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._http import BLOCK_BYTES, Connection, Path

ID_PREFIX = "sha256:"


def upload(connection: Connection, source: Path | NDArray[Any]) -> str:
    if isinstance(source, np.ndarray):
        content = io.BytesIO()
        try:
            np.save(content, source, allow_pickle=False)
        except ValueError as error:
            raise Error("usage", f"the array cannot be saved as .npy: {error}") from None
        return _send(connection, content)
    try:
        with open(source, "rb") as file:
            return _send(connection, file)
    except OSError as error:
        raise cannot_read(source, error) from None


def cannot_read(path: Path, error: OSError) -> Error:
    return Error("usage", f"cannot read {path}: {error.strerror or error}")


def _send(connection: Connection, content: IO[bytes]) -> str:
    content.seek(0)
    digest = hashlib.sha256()
    while block := content.read(BLOCK_BYTES):
        digest.update(block)
    upload_id = ID_PREFIX + digest.hexdigest()
    if _is_there(connection, upload_id):
        return upload_id
    if connection.json("POST", "/v1/files", content)["id"] != upload_id:
        raise Error("io_error", "the file changed while it was uploaded; try again")
    return upload_id


def _is_there(connection: Connection, upload_id: str) -> bool:
    try:
        with connection.open("HEAD", f"/v1/files/{upload_id}"):
            return True
    except Error:  # If the question itself fails, so will the upload, and with a better message.
        return False
