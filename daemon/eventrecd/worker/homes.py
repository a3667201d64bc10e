"""Keeps the homes up to date with the library's days and places."""

import json
import math
from typing import NamedTuple

from eventrec.albums.homes import Homes, Residence, Visit, days_changed, find_homes, visits_of
from eventrec.albums.timeline import day_of
from eventrec.photos.dates import DAY
from eventrecd.store.index import Index


class KnownHomes(NamedTuple):
    asked_for: Homes = ()
    """By the photos for which tags were asked. So a dry run elsewhere cannot change those tags."""
    previewed: Homes = ()
    """By all photos."""

    def of(self, *, previewed: bool) -> Homes:
        return self.previewed if previewed else self.asked_for


def update_homes(index: Index) -> KnownHomes:
    """Where they change, the folders with places on those days are to be grouped again."""
    stored = json.loads(index.checkpoint("homes") or "[[], []]")
    former = KnownHomes(*(list(map(Residence._make, homes)) for homes in stored))
    if not (periods := index.folders.changed_periods()):
        return former
    with index.transaction():
        if not sum(_update_visits(index, folder_id, *period) for folder_id, period in periods.items()):
            return former
        asked_for = _homes(index, with_previewed=False)
        homes = KnownHomes(asked_for, _homes(index, with_previewed=True) if index.visits.any_previewed() else asked_for)
        for previewed in (False, True):
            if days := days_changed(former.of(previewed=previewed), homes.of(previewed=previewed)):
                for folder_id in index.visits.folders_between(*days, previewed=previewed):
                    index.folders.note_change(folder_id)
        index.set_checkpoint("homes", json.dumps(homes))
    return homes


def _homes(index: Index, *, with_previewed: bool) -> Homes:
    return find_homes(map(Visit._make, index.visits.all(with_previewed=with_previewed)))


def _update_visits(index: Index, folder_id: int, first: float, last: float) -> bool:
    located = index.visits.places_in(folder_id, first - DAY, last + DAY)
    visits = dict.fromkeys(visits_of(capture for capture, previewed in located if previewed), True)
    visits |= dict.fromkeys(visits_of(capture for capture, previewed in located if not previewed), False)
    first_day, last_day = (day_of(time) if math.isfinite(time) else time for time in (first, last))
    return index.visits.replace(folder_id, first_day, last_day, dict(visits.items()))
