"""Which tag each photo was last given in a host's catalogue.

A tag that is missing in the host was either never seen there or detached by the user. Only this record tells which.
"""

import os
import sqlite3
from collections.abc import Iterable

from eventrec.home import Home


class Ledger:
    def __init__(self, home: Home, catalogue: str) -> None:
        home.make_private()
        self._catalogue = os.fsencode(catalogue)
        self._db = sqlite3.connect(home.data / "delivered.db", timeout=30)
        self._db.execute(
            """CREATE TABLE IF NOT EXISTS delivered (
                catalogue BLOB, path BLOB, tag TEXT NOT NULL, PRIMARY KEY (catalogue, path)
            ) WITHOUT ROWID"""
        )

    def close(self) -> None:
        self._db.close()

    def delivered(self, path: str) -> str | None:
        """Empty if the photo was left without a tag, and None if the host has never had word of it."""
        query = "SELECT tag FROM delivered WHERE catalogue = ? AND path = ?"
        row = self._db.execute(query, (self._catalogue, os.fsencode(path))).fetchone()
        return row[0] if row else None

    def record(self, deliveries: Iterable[list[str]]) -> None:
        rows = ((self._catalogue, os.fsencode(path), tag) for path, tag in deliveries)
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO delivered VALUES (?, ?, ?)", rows)
