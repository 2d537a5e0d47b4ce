"""UDP addresses."""

import socket
from typing import Any

from follower.config.values import Address
from follower.errors import FollowerError


def resolve(address: Address) -> tuple[socket.AddressFamily, Any]:
    """Look a host up, once. IPv4 comes first, since few OSC programs listen on IPv6."""
    try:
        found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        raise FollowerError(f"cannot find the host {address.host!r}") from None
    family, _, _, _, place = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, place
