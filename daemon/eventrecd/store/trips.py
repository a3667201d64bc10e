"""The index's trips, and the days and places from which they are found."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from eventrec.photos.capture import Capture
from eventrecd.store.albums import AlbumFilter
from eventrecd.store.database import Clause, Database, differences, one_of

VisitRow = tuple[int, float, float]
"""A day, a latitude and a longitude."""


class TripRow(NamedTuple):
    """The migrations explain each column."""

    id: str
    state: str
    photos: int
    start: str
    end: str
    folder_name: str
    name: str
    whereabouts: str


class SummaryRow(NamedTuple):
    """An album as the search for trips sees it."""

    album_id: str
    trip_id: str | None
    members: bytes
    statements: str
    is_only_previewed: bool
    stops: str


class Trips:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, trip_id: str | None) -> TripRow | None:
        return next(iter(self._select(Clause("id = ?", [trip_id]))), None) if trip_id else None

    def find(self, wanted: AlbumFilter) -> list[TripRow]:
        """Those that hold such an album, the newest first."""
        albums = wanted._replace(in_trip=True).clause()
        return self._select(Clause(f"id IN (SELECT trip_id FROM albums WHERE {albums.sql})", albums.values))

    def summaries(self) -> list[SummaryRow]:
        rows = self._db.rows(
            "SELECT id, trip_id, members, statements, previewed AND NOT EXISTS (SELECT 1 FROM files "
            "WHERE files.album_id = albums.id AND NOT files.previewed), stops "
            "FROM albums JOIN summaries ON album_id = id ORDER BY sort_key"
        )
        return list(map(SummaryRow._make, rows))

    def set_summary(self, album_id: str, stops: object) -> None:
        self._db.execute("REPLACE INTO summaries VALUES (?, ?)", [album_id, json.dumps(stops, separators=(",", ":"))])

    def save(self, trip: TripRow) -> None:
        if known := self.get(trip.id):
            self._db.update("trips", trip.id, differences(known, trip))
        else:
            self._db.insert("trips", trip._asdict())

    def keep_only(self, trip_ids: Iterable[str]) -> None:
        among = one_of("id", trip_ids)
        self._db.execute(f"DELETE FROM trips WHERE NOT {among.sql}", among.values)

    def _select(self, where: Clause) -> list[TripRow]:
        sql = f"SELECT {', '.join(TripRow._fields)} FROM trips WHERE {where.sql} ORDER BY start DESC, id"
        return list(map(TripRow._make, self._db.execute(sql, where.values)))


class Visits:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self, *, with_previewed: bool) -> list[VisitRow]:
        sql = "SELECT DISTINCT day, latitude, longitude FROM visits WHERE ? OR NOT previewed"
        return self._db.rows(sql, with_previewed)

    def any_previewed(self) -> bool:
        return bool(self._db.rows("SELECT 1 FROM visits WHERE previewed LIMIT 1"))

    def places_in(self, folder_id: int, start: float, end: float) -> list[tuple[Capture, bool]]:
        """The times and places of the folder's photos, each with whether only a dry run has seen it."""
        rows = self._db.rows(
            "SELECT taken, latitude, longitude, previewed FROM files WHERE folder_id = ? AND taken BETWEEN ? AND ? "
            "AND latitude IS NOT NULL AND problem IS NULL",
            *(folder_id, start, end),
        )
        return [(Capture(taken, None, *place), bool(previewed)) for taken, *place, previewed in rows]

    def replace(self, folder_id: int, first_day: float, last_day: float, visits: dict[VisitRow, bool]) -> bool:
        """Each visit has whether it is previewed. Returns whether anything has changed."""
        where, values = "WHERE folder_id = ? AND day BETWEEN ? AND ?", (folder_id, first_day, last_day)
        rows = {(*visit, int(previewed)) for visit, previewed in visits.items() if first_day <= visit[0] <= last_day}
        if rows == set(self._db.rows(f"SELECT day, latitude, longitude, previewed FROM visits {where}", *values)):
            return False
        self._db.execute(f"DELETE FROM visits {where}", values)
        self._db.executemany("INSERT INTO visits VALUES (?, ?, ?, ?, ?)", [(folder_id, *row) for row in rows])
        return True

    def folders_between(self, first_day: int, last_day: int, *, previewed: bool) -> list[int]:
        sql = "SELECT DISTINCT folder_id FROM visits WHERE day BETWEEN ? AND ? AND previewed = ?"
        return self._db.column(sql, first_day, last_day, previewed)
