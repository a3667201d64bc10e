"""Where digiKam's database is, according to its digikamrc."""

import base64
import os
import re
import zlib
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from eventrec.errors import EventrecError
from eventrec.hosts.digikam.settings import Settings

START_ONCE = "Start digiKam once, quit it, and run this again."
_IS_COMPRESSED = 1


class SqliteFile(NamedTuple):
    path: Path

    def __str__(self) -> str:
        return str(self.path)


class Server(NamedTuple):
    """A database on a MariaDB or MySQL server."""

    name: str
    user: str
    password: str
    host: str = ""
    port: int = 0
    socket: str = ""

    def __str__(self) -> str:
        return f"“{self.name}” at {self.socket or f'{self.host}:{self.port}'}"


class InternalServer(NamedTuple):
    """A server that digiKam starts for itself, and ends as it quits."""

    program: str
    data: Path
    private: Path
    """The folder with its configuration and its socket."""

    def __str__(self) -> str:
        return str(self.data)

    def at(self, socket: Path | None = None) -> Server:
        return Server("digikam", "root", "", socket=str(socket or self.private / "db_misc" / "mysql.socket"))


Address = SqliteFile | Server | InternalServer


def address_in(settings: Settings) -> Address:
    value = partial(settings.value, "Database Settings")
    kind = value("Database Type")
    if kind == "QSQLITE" and value("Database Name"):
        path = Path(os.path.realpath(_expanded(value("Database Name"), settings.home)))
        return SqliteFile(path if path.suffix == ".db" and not path.is_dir() else path / "digikam4.db")
    if kind != "QMYSQL":
        raise EventrecError(f"{settings.path} names no SQLite or MariaDB database. {START_ONCE}")
    socket = next(iter(re.findall(r"UNIX_SOCKET *= *([^;]+)", value("Database Connectoptions"))), "")
    if value("Internal Database Server") == "true":
        private = Path(socket).parent.parent if socket else settings.home / ".local" / "share" / "digikam"
        folder = value("Internal Database Server Path")
        data = Path(folder, ".mysql.digikam", "db_data") if folder else private / "db_data"
        return InternalServer(value("Internal Database Server Mysql Server Command") or "mysqld", data, private)
    host, port = value("Database Hostname") or "localhost", value("Database Port")
    return Server(
        name=value("Database Name"),
        user=value("Database Username"),
        password=value("Database Password") or _unscrambled(value("Database Encrypted Password")),
        host=host,
        port=int(port) if port.isdecimal() and int(port) else 3306,
        socket=socket if host == "localhost" else "",
    )


def _expanded(path: str, home: Path) -> str:
    return re.sub(r"\$\$|^\$HOME\b", lambda found: "$" if found[0] == "$$" else str(home), path)


def _unscrambled(stored: str) -> str:
    """SimpleCrypt with a key of 0: a version, flags, and then each byte XORed with the one before it.

    The first three of those are a random byte and a checksum. A damaged value is left for the server to refuse.
    """
    try:
        _, flags, *scrambled = base64.b64decode(stored)
        plain = bytes(before ^ byte for before, byte in pairwise(scrambled))[2:]
        return (zlib.decompress(plain[4:]) if flags & _IS_COMPRESSED else plain).decode()
    except (ValueError, zlib.error):
        return ""
