"""The index: everything that can be worked out again from the photos and the user's data."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from eventrec.errors import EventrecError

Row = sqlite3.Row | Mapping[str, Any]
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
"""The index's format version is the number of these that it has been through."""


class Erased(IntEnum):
    """What another program did to our tag. We put it back only when the user says so."""

    NO = 0
    TAG_REMOVED = 1
    SIDECAR_DELETED = 2


class Condition(NamedTuple):
    """A piece of a WHERE clause, with its parameters."""

    sql: str
    values: Sequence[Any] = ()


class Index(sqlite3.Connection):
    def __init__(self, path: Path, *, writer: bool = False) -> None:
        super().__init__(path, timeout=30, isolation_level=None, check_same_thread=False)
        self.row_factory = sqlite3.Row
        self._last_revision = 0
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA synchronous = NORMAL")  # a power cut may lose the last commits, which are then redone
        self.execute("PRAGMA journal_size_limit = 16000000")
        self.execute("PRAGMA cache_size = -32000" if writer else "PRAGMA query_only = ON")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        with self:
            yield

    def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        return self.execute(sql, values).fetchall()

    def row(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.execute(sql, values)]

    def value(self, sql: str, *values: Any) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def update(self, table: str, row_id: int | str, **columns: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", [*columns.values(), row_id])

    def insert(self, table: str, **columns: Any) -> None:
        marks = ", ".join("?" * len(columns))
        self.execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", list(columns.values()))

    def mark(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM marks WHERE name = ?", name)
        return value

    def set_mark(self, name: str, value: str) -> None:
        self.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", [name, value])

    def revision(self) -> int:
        latest = "SELECT max(revision) FROM albums UNION ALL SELECT max(revision) FROM removed_albums"
        return max(revision or 0 for revision in self.column(latest))

    def next_revision(self) -> int:
        """Follows the clock, so that revisions also grow across a rebuilt index."""
        self._last_revision = max((self._last_revision or self.revision()) + 1, time.time_ns() // 1000)
        return self._last_revision


def create_or_migrate(path: Path, migrations: Sequence[Path] = MIGRATIONS) -> None:
    with closing(Index(path, writer=True)) as index:
        version = index.value("PRAGMA user_version")
        if version > len(migrations):
            raise EventrecError(
                f"{path} was written by a newer eventrec. Upgrade eventrec, or move that file away to have the photos "
                "indexed anew. Your answers are kept either way."
            )
        index.execute("PRAGMA page_size = 16384")  # wastes less around embeddings than the default does
        index.execute("PRAGMA journal_mode = WAL")
        for number, migration in enumerate(migrations[version:], version + 1):
            index.executescript(f"BEGIN; {migration.read_text('utf-8')}; PRAGMA user_version = {number}; COMMIT")


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(path: Path) -> Path:
    """Rename a damaged index. Only the latest is kept, since each can be gigabytes."""
    aside = path.with_name(f"{path.name}.damaged")
    for suffix in ("-shm", "-wal", ""):
        Path(f"{aside}{suffix}").unlink(missing_ok=True)
        if os.path.exists(f"{path}{suffix}"):
            os.replace(f"{path}{suffix}", f"{aside}{suffix}")
    return aside


def folders_under(paths: Iterable[str]) -> Condition:
    """A query for the ids of the folders at or below any of the paths."""
    tops = [os.fsencode(path).rstrip(b"/") for path in paths]
    if not tops:
        return Condition("SELECT 0 WHERE 0")
    # "0" is the character after "/", so the range holds exactly the paths that go on with a slash.
    return Condition(
        f"SELECT f.id FROM (VALUES {', '.join(['(?, ?, ?)'] * len(tops))}) JOIN folders f "
        "ON f.path = column1 OR f.path >= column2 AND f.path < column3",
        [bound for top in tops for bound in (top, top + b"/", top + b"0")],
    )


def albums_under(paths: Iterable[str]) -> Condition:
    """Whether a row of albums has a file below any of the paths."""
    folders = folders_under(paths)
    return Condition(f"id IN (SELECT album_id FROM album_folders WHERE folder_id IN ({folders.sql}))", folders.values)


def file_path(row: Row) -> str:
    """For a row that joins a file's name to its folder's path."""
    return os.fsdecode(os.path.join(row["path"], row["name"]))


def digest(*parts: object) -> bytes:
    """For noticing change. The parts' reprs must not vary between runs."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).digest()
