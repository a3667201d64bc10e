"""The index's copies of our records in the sidecars."""

from eventrec.xmp.record import Stamp
from eventrecd.store.database import Database


class Stamps:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._by_id: dict[int | None, Stamp | None] = {None: None}

    def get(self, stamp_id: int | None) -> Stamp | None:
        if stamp_id not in self._by_id:
            (row,) = self._db.rows("SELECT tags, provenance FROM stamps WHERE id = ?", stamp_id)
            self._by_id[stamp_id] = _stamp(*row)
        return self._by_id[stamp_id]

    def all(self) -> dict[int, Stamp]:
        return {row[0]: _stamp(*row[1:]) for row in self._db.rows("SELECT id, tags, provenance FROM stamps")}

    def in_use(self, stamp_id: int) -> bool:
        """By a file that more than a dry run has seen."""
        return bool(self._db.rows("SELECT 1 FROM files WHERE stamp_id = ? AND NOT previewed LIMIT 1", stamp_id))

    def id_of(self, stamp: Stamp | None) -> int | None:
        if stamp is None:
            return None
        row = {"tags": as_lines(stamp.tags), "provenance": stamp.provenance}
        known: int | None = self._db.value("SELECT id FROM stamps WHERE tags = ? AND provenance = ?", *row.values())
        for tag in () if known else stamp.tags:
            self._db.execute("INSERT OR IGNORE INTO stamped_tags VALUES (?)", [tag])
        return known or self._db.insert("stamps", row)

    def tags_ever(self) -> list[str]:
        return [tag for (tag,) in self._db.rows("SELECT tag FROM stamped_tags ORDER BY tag")]

    def forget_unused(self) -> None:
        self._db.execute("DELETE FROM stamps WHERE NOT EXISTS (SELECT 1 FROM files WHERE stamp_id = stamps.id)")

    def forget_cached(self) -> None:
        """After a rollback, which gives ids out again."""
        self._by_id = {None: None}


def as_lines(tags: tuple[str, ...]) -> str:
    return "\n".join(tags)


def from_lines(text: str | None) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


def _stamp(tags: str, provenance: str) -> Stamp:
    return Stamp(from_lines(tags), provenance)
