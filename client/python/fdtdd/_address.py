"""Where a daemon is. The rules are fdtdctl's: client/address.c and common/endpoints.c."""

import ipaddress
import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from ._errors import Error

SYSTEM_SOCKET = "/run/fdtdd/fdtdd.sock"
LOOPBACK = "127.0.0.1:3383"

# The first of these variables that holds an absolute path gives the folder of the user's socket.
_SOCKET_FOLDERS = {
    "RUNTIME_DIRECTORY": "",
    "XDG_RUNTIME_DIR": "",
    "STATE_DIRECTORY": "",
    "XDG_STATE_HOME": "/fdtdd",
    "HOME": "/.local/state/fdtdd",
}


@dataclass(frozen=True)
class Address:
    text: str  # as it was written
    url: str  # to which a route is appended
    socket: str | None
    local: bool  # and so never reached through a proxy


def parse(text: str) -> Address:
    if text.startswith("unix:") and text != "unix:":
        return Address(text, "http://localhost", text.removeprefix("unix:"), local=True)
    url = (text if "://" in text else f"http://{text}").rstrip("/")
    host = _host_of(url)
    if not host or text == "unix:":
        cure = "write http://HOST:PORT, HOST:PORT or unix:PATH"
        raise Error("usage", f'"{text}" is no address: {cure}')
    return Address(text, url, None, _is_local(host))


def usual_places() -> list[str]:
    """Where to look for a daemon that nobody has named, in order."""
    own = [
        f"unix:{os.environ[name]}{tail}/fdtdd.sock"
        for name, tail in _SOCKET_FOLDERS.items()
        if os.environ.get(name, "").startswith("/")
    ]
    return [*own[:1], f"unix:{SYSTEM_SOCKET}", LOOPBACK]


def _host_of(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return None
    return parts.hostname if usable and not set(url) & set("?#@ ") else None


def _is_local(host: str) -> bool:
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return ip.is_loopback or ip.is_unspecified
