"""Finds the trips among all albums of a library, from a small summary of each."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from eventrec.albums.absences import Stop, find_absences
from eventrec.albums.content import Content
from eventrec.albums.homes import Homes
from eventrec.albums.partition import Partition
from eventrec.albums.places import Place, place_of, rounded
from eventrec.albums.received import is_screenshot
from eventrec.albums.subjects import CLEAR_TRAVEL, Subjects, first_look
from eventrec.albums.timeline import Group, Shot, day_of

AlbumSummary = list[Stop]
"""In time order, and empty for an undated album. `json.dumps` stores it and `summary_from_json` brings it back."""


class TripChange(Enum):
    IS_TRIP = auto()
    """These albums are one trip, together with any trips that they are in."""
    NO_TRIP = auto()
    """These albums are in no trip."""
    SPLIT = auto()
    """The trip that holds this album is cut just before it."""
    JOIN = auto()
    """The trips that hold these albums are one. An album that is in none is passed over."""


class TripCorrection(NamedTuple):
    change: TripChange
    albums: Sequence[int]


def summarise(shots: Sequence[Shot], groups: Sequence[Group], content: Content, homes: Homes) -> list[AlbumSummary]:
    """Where no distance from home is known, it looks at the photos with which recognition begins, and at no others."""
    photos = [[index for index in group.members if not shots[index].video] for group in groups]
    summaries = [
        _stops([shots[index] for index in each], group.travel) for each, group in zip(photos, groups, strict=True)
    ]
    unsure = [
        number
        for number, (group, stops) in enumerate(zip(groups, summaries, strict=True))
        if stops and not (group.stray or group.travel or (homes and any(stop.place for stop in stops)))
    ]
    scores = Subjects(content).travel([first_look(photos[number]) for number in unsure])
    for number, score in zip(unsure, scores, strict=True):
        summaries[number] = [stop._replace(travel=score >= CLEAR_TRAVEL) for stop in summaries[number]]
    return summaries


def summary_from_json(rows: Sequence[Sequence[Any]]) -> AlbumSummary:
    return [
        Stop(taken, camera, place and tuple(place), photos, travel) for taken, camera, place, photos, travel in rows
    ]


def _stops(shots: list[Shot], travel: bool) -> AlbumSummary:
    times: dict[tuple[int, str, Place | None], list[float]] = {}
    for shot in shots:
        if (taken := shot.capture.taken) is not None and not is_screenshot(shot):
            place = place_of(shot.capture)
            times.setdefault((day_of(taken), shot.capture.camera, place and rounded(place)), []).append(taken)
    stops = [Stop(min(each), camera, place, len(each), travel) for (_, camera, place), each in times.items()]
    return sorted(stops, key=_in_time)


def _in_time(stop: Stop) -> tuple[float, str, Place]:
    return stop.taken, stop.camera, stop.place or (0, 0)


def find_trips(
    summaries: Sequence[AlbumSummary], homes: Homes, corrections: Sequence[TripCorrection] = ()
) -> list[list[int]]:
    """The albums of each trip by index, all in time order. Corrections run from old to new."""
    visited = [(stop, album) for album, summary in enumerate(summaries) for stop in summary]
    visited.sort(key=lambda each: _in_time(each[0]))
    order = list(dict.fromkeys([*(album for _, album in visited), *range(len(summaries))]))
    ranks = {album: rank for rank, album in enumerate(order)}
    trips = Partition([])
    for absence in find_absences([stop for stop, _ in visited], homes):
        photos: Counter[int] = Counter()
        for stop, album in map(visited.__getitem__, absence):
            photos[album] += stop.photos
        trips.gather(
            ranks[album] for album, count in photos.items() if 2 * count > sum(stop.photos for stop in summaries[album])
        )
    for change, albums in corrections:
        _correct(trips, change, [ranks[album] for album in albums])
    return [[order[rank] for rank in trip.members] for trip in trips.parts()]


def _correct(trips: Partition, change: TripChange, albums: list[int]) -> None:
    if change is TripChange.NO_TRIP:
        for album in albums:
            trips.remove(album)
    elif change is TripChange.SPLIT:
        for album in albums:
            trips.split(album)
    else:
        if change is TripChange.IS_TRIP:
            trips.gather(set(albums) - trips.part_of.keys())
        in_trips = [album for album in albums if album in trips.part_of]
        for album in in_trips:
            trips.join(in_trips[0], album)
