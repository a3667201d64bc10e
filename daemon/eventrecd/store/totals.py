"""Sums over the whole index."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from eventrecd.store.index import Index, albums_under

RECOUNT_SHARE = 0.02
"""Of the daemon's time, while the index keeps changing."""


class Totals(NamedTuple):
    albums: int
    photos: int
    embedded: int
    pending: int
    """The watched photos that wait to be judged, tagged or embedded."""


def count_totals(index: Index, roots: Sequence[str]) -> Totals:
    known = index.rows("SELECT count(*), total(photos), total(analysed) FROM albums")[0]
    watched = albums_under(roots)
    waiting = "iif(judged IS NULL OR unwritten, photos, photos - analysed)"
    pending = index.value(f"SELECT total({waiting}) FROM albums WHERE {watched.sql}", *watched.values)
    return Totals(*map(int, (*known, pending)))


class TotalsCache:
    """Clients poll the status, and counting reads every album."""

    def __init__(self) -> None:
        self._state: object = None
        self._totals = Totals(0, 0, 0, 0)
        self._rest_until = 0.0

    def get(self, index: Index, roots: Sequence[str], *, exact: bool) -> Totals:
        state = index, index.value("PRAGMA data_version"), roots
        if state != self._state and (exact or time.monotonic() > self._rest_until):
            started = time.monotonic()
            self._state, self._totals = state, count_totals(index, roots)
            self._rest_until = started + (time.monotonic() - started) / RECOUNT_SHARE
        return self._totals
