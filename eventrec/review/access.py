"""Who may use the page: other users share the loopback interface, and so does every web site in the browser."""

import os
import secrets
import socket
import sys
import threading
from email.message import Message

LOOPBACK = "127.0.0.1"
_ESTABLISHED = "01"


class Access:
    def __init__(self, port: int) -> None:
        self._port = port
        self._secret = secrets.token_urlsafe(24)
        self._ticket = secrets.token_urlsafe(24)
        self._unused = threading.Lock()
        self.root = f"/{self._secret}/"
        self.url = f"http://{LOOPBACK}:{port}{self.root}"
        self.ticket_url = f"http://{LOOPBACK}:{port}/{self._ticket}/"
        """For a browser's command line, which other users can read. It leads to `url` once."""

    def is_from_our_page(self, method: str, headers: Message) -> bool:
        """Host stops DNS rebinding, and Origin stops other sites' scripts and forms."""
        host, origin = headers["Host"], headers["Origin"]
        if host not in (f"{LOOPBACK}:{self._port}", f"localhost:{self._port}"):
            return False
        return origin == f"http://{host}" or (origin is None and method == "GET")

    def is_secret(self, key: str) -> bool:
        return secrets.compare_digest(key.encode(), self._secret.encode())

    def redeem(self, key: str, peer_port: int) -> bool:
        return (
            secrets.compare_digest(key.encode(), self._ticket.encode())
            and (sys.platform != "linux" or _owner(peer_port, self._port) == os.getuid())
            and self._unused.acquire(blocking=False)
        )


def _owner(peer_port: int, port: int) -> int | None:
    """The user at the other end of a loopback connection, from Linux's table of sockets."""
    address = int.from_bytes(socket.inet_aton(LOOPBACK), sys.byteorder)
    wanted = [f"{address:08X}:{peer_port:04X}", f"{address:08X}:{port:04X}", _ESTABLISHED]
    with open("/proc/net/tcp") as table:
        return next((int(row[7]) for row in map(str.split, table) if row[1:4] == wanted), None)
