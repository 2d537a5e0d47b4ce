"""Who may reach the viewer: this computer alone, or whoever on the network has the link."""

import io
import secrets
import socket
from collections.abc import Awaitable, Callable
from ipaddress import IPv4Address, ip_address

import ifaddr
import segno
from aiohttp import web

from follower._support.messages import reason
from follower.config.values import LOOPBACK
from follower.errors import FollowerError

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self' ws://{host}; base-uri 'none'; form-action 'none'; "
    "frame-src 'self'; frame-ancestors 'self'"
)
# An engraving holds a score's text. Even opened by itself it can run nothing and fetch nothing.
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; sandbox"


class Access:
    def __init__(self, port: int, share: bool) -> None:
        """Take the port. When shared, every address begins with a token that is new for each server."""
        try:
            self.socket = socket.create_server(("" if share else LOOPBACK, port))
        except (OSError, OverflowError) as error:
            cause = reason(error).partition(" (")[0]
            raise FollowerError(f"cannot serve the viewer on port {port}: {cause}") from None
        self._port = self.socket.getsockname()[1]
        self._share = share
        self.prefix = f"/{secrets.token_urlsafe(16)}" if share else ""

    def link(self, host: str = LOOPBACK) -> str:
        return f"http://{host}:{self._port}{self.prefix}/"

    def network_links(self) -> list[str]:
        """One for each of this computer's addresses; those of a home network or hotspot come first."""
        if not self._share:
            return []
        found = {IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4}
        ranked = sorted(found, key=lambda ip: (ip.is_link_local, ip.packed[0] != 192, not ip.is_private, ip))
        return [self.link(str(ip)) for ip in ranked if not ip.is_loopback]

    def invitation(self) -> str:
        text = io.StringIO()
        text.write(f"Viewer: {self.link()}\n")
        if links := self.network_links():
            text.write(f"On a tablet in the same network, scan this or open {' or '.join(links)}\n")
            segno.make_qr(links[0]).terminal(text, compact=True, border=2)
        elif self._share:
            text.write("This computer is on no network, so no tablet can reach it.\n")
        return text.getvalue().rstrip("\n")

    def qr_code(self) -> bytes | None:
        """The first network link, as SVG."""
        links, picture = self.network_links(), io.BytesIO()
        if not links:
            return None
        segno.make_qr(links[0]).save(picture, kind="svg", scale=6, light="white")
        return picture.getvalue()

    @web.middleware
    async def guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not self._is_own(host):  # another site's name, made to point here
            raise web.HTTPForbidden(text="Open the viewer by the link that follower printed.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="Other sites may not use the viewer.")
        if not secrets.compare_digest(
            request.raw_path[: len(self.prefix)].encode(errors="replace"), self.prefix.encode()
        ):
            raise web.HTTPForbidden(text="This link is not, or no longer, valid. Scan the QR code again.")
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        host = request.headers.get("Host", "")
        is_page = request.path.endswith(("/", ".html")) and self._is_own(host)
        response.headers.setdefault("Cache-Control", "no-cache")
        policy = _PAGE_POLICY.format(host=host) if is_page else _PICTURE_POLICY
        response.headers.setdefault("Content-Security-Policy", policy)
        response.headers.update(
            {
                "Cross-Origin-Resource-Policy": "same-origin",
                "Referrer-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
            }
        )

    def _is_own(self, host: str) -> bool:
        name, _, port = host.lower().partition(":")
        if port and not port.isdecimal():
            return False
        if name in (LOOPBACK, "localhost"):
            return True
        if not self._share:
            return False
        computer = socket.gethostname().lower().removesuffix(".local")
        try:
            return name in (computer, f"{computer}.local") or bool(ip_address(name))
        except ValueError:
            return False
