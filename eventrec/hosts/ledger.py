"""Which tags each photo was last given in a host's catalogue.

A tag that is missing in the host was either never seen there or detached by the user. Only this record tells which.
"""

import os
import sqlite3
from collections.abc import Iterable, Sequence

from eventrec.home import Home
from eventrec.hosts.lines import as_field, from_field

_COLUMNS = "(catalogue BLOB, path BLOB, tag TEXT NOT NULL, PRIMARY KEY (catalogue, path)) WITHOUT ROWID"

Deliveries = Iterable[tuple[str, Sequence[str]]]
"""Paths, each with all of its tags."""


class Ledger:
    """The column `tag` holds one tag a line, sorted."""

    def __init__(self, home: Home, catalogue: str) -> None:
        home.make_private()
        self._catalogue = os.fsencode(catalogue)
        self._db = sqlite3.connect(home.data / "delivered.db", timeout=30)
        for table in ("delivered", "offered"):
            self._db.execute(f"CREATE TABLE IF NOT EXISTS {table} {_COLUMNS}")

    def close(self) -> None:
        self._db.close()

    def catalogues(self) -> list[str]:
        """Every one that has recorded a delivery."""
        return [os.fsdecode(name) for (name,) in self._db.execute("SELECT DISTINCT catalogue FROM delivered")]

    def delivered(self, path: str) -> tuple[str, ...] | None:
        """Empty if the photo was left without a tag, and None if the host has never had word of it."""
        return self._tags("delivered", path)

    def offered(self, path: str) -> tuple[str, ...] | None:
        """What the host was told but has not recorded. It may be at work on that, or have quit halfway."""
        return self._tags("offered", path)

    def offer(self, deliveries: Deliveries) -> None:
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO offered VALUES (?, ?, ?)", self._rows(deliveries))

    def record(self, deliveries: Deliveries) -> None:
        rows = self._rows(deliveries)
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO delivered VALUES (?, ?, ?)", rows)
            self._db.executemany("DELETE FROM offered WHERE catalogue = ? AND path = ? AND tag = ?", rows)

    def _tags(self, table: str, path: str) -> tuple[str, ...] | None:
        query = f"SELECT tag FROM {table} WHERE catalogue = ? AND path = ?"
        row = self._db.execute(query, (self._catalogue, os.fsencode(path))).fetchone()
        return from_field(row[0]) if row else None

    def _rows(self, deliveries: Deliveries) -> list[tuple[bytes, bytes, str]]:
        return [(self._catalogue, os.fsencode(path), as_field(sorted(tags))) for path, tags in deliveries]
