"""digiKam's database on a MariaDB or MySQL server."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pymysql
from pymysql.cursors import Cursor

from eventrec.batches import batched
from eventrec.errors import EventrecError
from eventrec.hosts.digikam.address import Server
from eventrec.hosts.digikam.connection import WRITTEN, is_written

_SESSION = "SET SESSION sql_mode = 'STRICT_ALL_TABLES', group_concat_max_len = 1073741824"
_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 10, 300
_ROWS_PER_STATEMENT = 5000
_USUAL_SOCKETS = ("/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/run/mysql/mysql.sock")


@contextmanager
def open_server(server: Server) -> Iterator["ServerConnection"]:
    # To the library that digiKam uses, "localhost" means the server's socket.
    usual = filter(os.path.exists, _USUAL_SOCKETS if server.host == "localhost" else ())
    try:
        with pymysql.connect(
            host=server.host,
            port=server.port,
            unix_socket=server.socket or next(usual, None),
            user=server.user,
            password=server.password.encode(errors="surrogateescape"),
            database=server.name,
            charset="utf8mb4",
            autocommit=True,
            init_command=_SESSION,
            connect_timeout=_SECONDS_TO_CONNECT,
            read_timeout=_SECONDS_TO_ANSWER,
        ) as database:
            yield ServerConnection(database.cursor(), server)
    except pymysql.Error as error:
        raise EventrecError(
            f"Cannot use digiKam's database {server}: {error.args[-1]}. Check that the server runs, and that "
            "Settings > Configure digiKam > Database can connect to it."
        ) from error


class ServerConnection:
    backup_suffix = ".sql"

    def __init__(self, cursor: Cursor, server: Server) -> None:
        self._cursor, self._server = cursor, server

    def rows(self, sql: str, *values: object) -> Sequence[Any]:
        self._cursor.execute(sql.replace("?", "%s"), values)
        return self._cursor.fetchall()

    def insert(self, sql: str, *values: object) -> int | None:
        """digiKam's tables hold no emoji, and take names for equal that differ only in case or accents."""
        try:
            self.rows(sql, *values)
        except (pymysql.IntegrityError, pymysql.DataError):
            return None
        return self._cursor.lastrowid

    def digest(self, table: str, columns: Sequence[str]) -> str:
        return str(self.rows(f"SELECT count(*), sum(crc32(concat_ws('/', {', '.join(columns)}))) FROM {table}"))

    def triggers(self) -> Sequence[tuple[str, str]]:
        return [(name, table) for name, _, table, *_ in self.rows("SHOW TRIGGERS")]

    def back_up(self, target: Path) -> None:
        """A script that restores the tables that we write. The rest can be gigabytes of thumbnails."""
        with target.open("w", encoding="utf-8") as script:
            script.write("SET NAMES utf8mb4;\nSET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO';\n")
            script.write("START TRANSACTION;\n")
            self.rows("START TRANSACTION WITH CONSISTENT SNAPSHOT")
            for table in WRITTEN:  # TagsTree after Tags, whose triggers change it
                script.write(f"DELETE FROM {table};\n")
                for part in batched(self.rows(f"SELECT * FROM {table}"), _ROWS_PER_STATEMENT):
                    statement = f"INSERT INTO {table} VALUES {','.join(['%s'] * len(part))};\n"
                    script.write(self._cursor.mogrify(statement, part))
            self.rows("COMMIT")
            script.write("COMMIT;\n")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._require_transactions()
        self._require_no_other_client()
        self.rows("START TRANSACTION")
        yield
        self._require_no_other_client()
        self.rows("COMMIT")

    def _require_transactions(self) -> None:
        engines = "SELECT table_name, engine FROM information_schema.tables WHERE table_schema = database()"
        for table, engine in self.rows(engines):
            if is_written(table) and engine != "InnoDB":
                raise EventrecError(
                    f"The table {table} of digiKam's database {self._server} uses {engine}, which cannot take a change "
                    f"back. Run “ALTER TABLE {table} ENGINE InnoDB” there, and then this again."
                )

    def _require_no_other_client(self) -> None:
        """This finds a digiKam on another computer, as long as it uses the same account."""
        others = "SELECT host FROM information_schema.processlist WHERE db = database() AND id != connection_id()"
        for (host,) in self.rows(others):
            raise EventrecError(
                f"A program at {host} is using digiKam's database {self._server}, so nothing was changed. "
                "Quit digiKam on every computer, and run this again."
            )
