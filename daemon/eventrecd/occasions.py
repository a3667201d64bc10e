"""Stored albums and trips, with the titles and tags that follow from them."""

import json
from functools import lru_cache

from eventrec.naming.titles import album_title, trip_title
from eventrec.naming.whereabouts import NamedPlace, Whereabouts
from eventrecd.intent.names import Occasion
from eventrecd.intent.snapshot import Intent
from eventrecd.store.albums import AlbumOutline, AlbumRow, time_as_seconds
from eventrecd.store.trips import TripRow

_WORTH_NAMING = 0.25


@lru_cache(maxsize=1024)
def whereabouts_from(text: str | None) -> Whereabouts:
    label, places, near_home, is_town = json.loads(text) if text else Whereabouts()
    return Whereabouts(label, tuple(map(NamedPlace._make, places)), near_home, is_town)


def occasion_of(row: AlbumRow | TripRow) -> Occasion:
    where = whereabouts_from(row.whereabouts)
    place = where.label_for_tags(in_trip=isinstance(row, TripRow) or bool(row.trip_id))
    return Occasion(time_as_seconds(row.start), row.name, place or "", where.is_town)


def is_away(album: AlbumRow) -> bool | None:
    """True within a trip, False near home, and None on a day's outing or where the home is unknown."""
    return True if album.trip_id else False if whereabouts_from(album.whereabouts).near_home else None


def is_unsure(album: AlbumRow | AlbumOutline) -> bool:
    if album.event or album.label or album.stray or album.mixed:
        return False
    return any(probability >= _WORTH_NAMING for _, probability in json.loads(album.candidates))


def title_of(row: AlbumRow | TripRow, intent: Intent) -> str:
    """For the screen. Unlike a tag, it may hold a folder's name and a place near home."""
    if row.name:
        return row.name
    where, language = whereabouts_from(row.whereabouts), intent.choices.style.language
    times = time_as_seconds(row.start), time_as_seconds(row.end)
    if isinstance(row, TripRow):
        return trip_title(where.label, row.folder_name, *times, language)
    kind, folder = intent.catalogue.names.get(row.event or ""), row.folder_name if row.fills_folder else ""
    return album_title(kind, where.label, folder, *times, language, row.stray and not kind, is_town=where.is_town)
