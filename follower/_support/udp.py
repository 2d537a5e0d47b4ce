"""UDP addresses."""

import socket
from typing import Any

from follower.errors import FollowerError


def resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    """Look a host up, once. IPv4 comes first, since few OSC programs listen on IPv6."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except OSError, UnicodeError:
        raise FollowerError(f"cannot find the host {host!r}") from None
    family, _, _, _, place = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, place
