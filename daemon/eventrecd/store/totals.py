"""Sums over the whole index."""

import time
from typing import TYPE_CHECKING, NamedTuple

from eventrecd.store.index import Index, albums_under

if TYPE_CHECKING:
    from eventrecd.jobs import Conditions


class Totals(NamedTuple):
    albums: int
    photos: int
    embedded: int


def totals(index: Index) -> Totals:
    return Totals(*map(int, index.rows("SELECT count(*), total(photos), total(analysed) FROM albums")[0]))


def pending_photos(index: Index, roots: list[str]) -> int:
    """The photos under these roots that wait to be judged, tagged or embedded."""
    if not roots:
        return 0
    watched = albums_under(roots)
    waiting = "iif(judged IS NULL OR unwritten, photos, photos - analysed)"
    return int(index.value(f"SELECT total({waiting}) FROM albums WHERE {watched.sql}", *watched.values))


def has_backlog(index: Index, conditions: "Conditions") -> bool:
    forget_before = time.time() - conditions.settings.forget_after_days * 86400
    return bool(
        (index.mark("caught up") != conditions.key and index.row("SELECT 1 FROM albums LIMIT 1"))
        or index.row("SELECT 1 FROM folders WHERE regroup LIMIT 1")
        or index.row("SELECT 1 FROM departed WHERE since < ? LIMIT 1", forget_before)
        or pending_photos(index, conditions.online_roots)
    )
