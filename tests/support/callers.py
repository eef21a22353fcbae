"""Calls a daemon as somebody."""

import json
import os
from http.client import HTTPConnection
from typing import Any

from support.daemon import PATIENCE, Daemon, Reply, UnixConnection


def bearer(secret: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {secret}"}


def new_token(daemon: Daemon, **keys: str) -> dict[str, Any]:
    """Made by the tests' own user, who is an admin on the unix socket."""
    return daemon.post("/v1/tokens", keys, unix=True).expect(201).json()


def holder(daemon: Daemon, owner: str, scope: str = "full") -> dict[str, Any]:
    """The options that make a request this owner's."""
    return {"headers": bearer(new_token(daemon, owner=owner, scope=scope)["token"])}


def request_as(
    daemon: Daemon, uid: int, method: str, path: str, body: Any = None, unix: bool = True
) -> Reply:
    """On a socket that this user has made. Only root can do this."""
    daemon.folder.chmod(0o711)
    connection = (
        UnixConnection(daemon.socket)
        if unix
        else HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE)
    )
    try:
        os.seteuid(uid)
        try:
            connection.connect()
        finally:
            os.seteuid(0)
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body)
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()
