"""Text embeddings on disk. Whatever is wrong with the file, the only cost is that texts are embedded again."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from eventrec.arrays import Floats

T = TypeVar("T")

TEXT_CACHE_FILE = "texts.sqlite"
_LOCK_SECONDS = 2
_ERRORS = (sqlite3.Error, UnicodeDecodeError)  # an error's message can quote damaged bytes
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_FULL")


class TextCache:
    """Connects anew for each use, so that the file may be deleted or replaced at any time."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / TEXT_CACHE_FILE
        self._unsaved: dict[str, Floats] = {}

    def load(self, texts: Iterable[str]) -> dict[str, Floats]:
        """The embeddings of those texts that are known."""
        wanted = set(texts)

        def select(database: sqlite3.Connection) -> dict[str, Floats]:
            query = "SELECT vector FROM texts WHERE digest = ?"
            rows = ((text, database.execute(query, [_digest(text)]).fetchone()) for text in wanted)
            return {text: vector for text, row in rows if row and (vector := _as_vector(row[0])) is not None}

        return (self._use(select) or {}) | {text: self._unsaved[text] for text in wanted & self._unsaved.keys()}

    def save(self, vectors: Mapping[str, Floats]) -> None:
        """After one failure, embeddings stay in memory, or every batch would wait for the same lock."""
        rows = [(_digest(text), vector.tobytes()) for text, vector in vectors.items()]
        if self._unsaved or not self._use(lambda db: db.executemany("REPLACE INTO texts VALUES (?, ?)", rows)):
            self._unsaved.update(vectors)

    def find_fault(self) -> str | None:
        """What is wrong with the file, which is left as it is."""
        if not os.path.exists(self._file):
            return None
        if not self._is_writable():
            return f"{self._file} cannot be written"
        try:
            with closing(self._connect()) as database:
                database.execute("BEGIN IMMEDIATE")
                database.rollback()
                is_whole = database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
                vectors = (_as_vector(blob) for (blob,) in database.execute("SELECT vector FROM texts"))
                return None if is_whole and all(v is not None for v in vectors) else f"{self._file} is damaged"
        except _ERRORS as error:
            return f"{self._file} cannot be used: {error}"

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """None if the file cannot be used, even after it was made anew."""
        for _ in range(2):
            try:
                with closing(self._connect()) as database, database:
                    return work(database)
            except _ERRORS as error:
                if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                    break
                for suffix in ("", "-wal", "-shm", "-journal"):
                    with suppress(OSError):
                        os.unlink(f"{self._file}{suffix}")
        return None

    def _connect(self) -> sqlite3.Connection:
        if not os.access(self._file.parent, os.W_OK):  # SQLite would need to create its log there even to read
            return sqlite3.connect(f"{self._file.absolute().as_uri()}?immutable=1", uri=True)
        database = sqlite3.connect(self._file, timeout=_LOCK_SECONDS)
        try:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("CREATE TABLE IF NOT EXISTS texts (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        except _ERRORS:
            database.close()
            raise
        return database

    def _is_writable(self) -> bool:
        return os.access(self._file, os.W_OK) and os.access(self._file.parent, os.W_OK)


def _as_vector(blob: object) -> Floats | None:
    """SQLite does not notice damage inside a value, but a damaged embedding no longer has length one."""
    if not isinstance(blob, bytes) or len(blob) % 4:
        return None
    vector = np.frombuffer(blob, np.float32)
    with np.errstate(all="ignore"):
        return vector if abs(vector @ vector - 1) < 1e-4 else None


def _digest(text: str) -> bytes:
    """The key is a digest so that the user's searches and folder names cannot be read from the cache."""
    return hashlib.sha256(text.encode(errors="replace")).digest()[:16]
