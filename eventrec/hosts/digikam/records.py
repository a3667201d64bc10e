"""What the syncs of one database have done. It is kept by digiKam's id of each photo, which survives a move there."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from eventrec.errors import EventrecError
from eventrec.hosts.digikam.database import Image
from eventrec.hosts.digikam.rules import NO_TAGS, Delivery, Tags

_COLUMNS = "image INTEGER PRIMARY KEY, name BLOB, content TEXT, tags TEXT, theirs TEXT, word_order INTEGER"
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS delivered ({_COLUMNS});
    CREATE TABLE IF NOT EXISTS pending ({_COLUMNS});        -- stored before digiKam's commit, which may not follow
    CREATE TABLE IF NOT EXISTS made (tag TEXT PRIMARY KEY); -- deleted in digiKam once nothing has them
    CREATE TABLE IF NOT EXISTS checkpoint (state TEXT);     -- of both sides, when they last agreed
"""
Deliveries = Iterable[tuple[Image, Delivery]]


@contextmanager
def open_records(path: Path) -> Iterator["Records"]:
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(_SCHEMA)
            yield Records(database)
    except sqlite3.Error as error:
        raise EventrecError(
            f"Cannot use eventrec's files in {path.parent}: {error}. Check free space. If {path.name} is damaged, "
            "delete it."
        ) from error


class Records:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database

    @property
    def checkpoint(self) -> str:
        return next((state for (state,) in self._db.execute("SELECT state FROM checkpoint")), "")

    def made(self) -> set[str]:
        return {tag for (tag,) in self._db.execute("SELECT tag FROM made")}

    def tags(self) -> set[str]:
        """All that any photo was given."""
        rows = self._db.execute("SELECT tags FROM delivered UNION SELECT tags FROM pending")
        return {tag for (lines,) in rows for tag in _tags(lines)}

    def deliveries(self, images: Mapping[int, Image], held: Mapping[int, Tags]) -> tuple[dict[int, Delivery], set[int]]:
        """By image; and the images whose rows need no writing as long as their delivery stays."""
        deliveries, current = {}, set()
        for image, delivery, is_unchanged in self._read("delivered", images):
            deliveries[image] = delivery
            if is_unchanged:
                current.add(image)
        for image, pending, _ in self._read("pending", images):  # left by a kill
            changes = (pending.tags ^ deliveries.get(image, Delivery()).tags) - pending.theirs
            if changes & held.get(image, NO_TAGS) == changes & pending.tags:
                deliveries[image] = pending
                current.discard(image)
        return deliveries, current

    def note(self, deliveries: Deliveries) -> None:
        with self._db:
            self._insert("delivered", deliveries)

    def prepare(self, deliveries: Deliveries, made: Iterable[str]) -> None:
        with self._db:
            self._db.execute("DELETE FROM checkpoint")
            self._db.execute("DELETE FROM pending")
            self._insert("pending", deliveries)
            self._db.executemany("INSERT OR IGNORE INTO made VALUES (?)", zip(made))

    def conclude(self, deleted_tags: Iterable[str], checkpoint: str) -> None:
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO delivered SELECT * FROM pending")
            self._db.execute("DELETE FROM pending")
            self._db.executemany("DELETE FROM made WHERE tag = ?", zip(deleted_tags))
            self._db.execute("INSERT INTO checkpoint VALUES (?)", [checkpoint])

    def _read(self, table: str, images: Mapping[int, Image]) -> Iterator[tuple[int, Delivery, bool]]:
        """SQLite gives the id of a deleted image to another, which then has neither its name nor its content."""
        for image_id, name, content, tags, theirs, order in self._db.execute(f"SELECT * FROM {table}"):
            if image := images.get(image_id):
                same = (image.content == content, os.fsencode(image.name) == name)
                if any(same):
                    yield image_id, _delivery(tags, theirs, order), all(same)

    def _insert(self, table: str, deliveries: Deliveries) -> None:
        rows = ((image.id, os.fsencode(image.name), image.content, *_columns(each)) for image, each in deliveries)
        self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?)", rows)


def _tags(lines: str) -> Tags:
    return frozenset(lines.split("\n")) if lines else NO_TAGS


@cache
def _delivery(tags: str, theirs: str, order: int) -> Delivery:
    return Delivery(_tags(tags), _tags(theirs), order)


@cache
def _columns(delivery: Delivery) -> tuple[str, str, int]:
    return "\n".join(sorted(delivery.tags)), "\n".join(sorted(delivery.theirs)), delivery.order
