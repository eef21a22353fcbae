"""Calls a daemon as somebody."""

import json
import os
from typing import Any

from support.daemon import Daemon, Reply, UnixConnection


def bearer(secret: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {secret}"}


def new_token(daemon: Daemon, **keys: str) -> dict[str, Any]:
    """Made by the tests' own user, who is an admin on the unix socket."""
    return daemon.post("/v1/tokens", keys, unix=True).expect(201).json()


def holder(daemon: Daemon, owner: str, scope: str = "full") -> dict[str, Any]:
    """The options that make a request this owner's."""
    return {"headers": bearer(new_token(daemon, owner=owner, scope=scope)["token"])}


def request_as(daemon: Daemon, uid: int, method: str, path: str, body: Any = None) -> Reply:
    """On the unix socket, which knows who connected. Only root can do this."""
    daemon.folder.chmod(0o711)
    connection = UnixConnection(daemon.socket)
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
