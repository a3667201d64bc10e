"""Sums over the whole index."""

import time

from eventrecd.store.albums import Totals, Where
from eventrecd.store.index import Index

RECOUNT_SHARE = 0.02
"""Of the daemon's time, while the index keeps changing."""


class TotalsCache:
    """Clients poll the status, and counting reads every album."""

    def __init__(self) -> None:
        self._state: object = None
        self._totals = Totals()
        self._rest_until = 0.0

    def get(self, index: Index, watched: Where, *, exact: bool) -> Totals:
        state = index, index.version(), watched
        if state != self._state and (exact or time.monotonic() > self._rest_until):
            started = time.monotonic()
            self._state, self._totals = state, index.albums.totals(watched)
            self._rest_until = started + (time.monotonic() - started) / RECOUNT_SHARE
        return self._totals
