"""The call that lists trips and occasions as a person browses them. Its counts come from the entries that it lists."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from eventrec.errors import InvalidInput
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd.daemon import Daemon
from eventrecd.occasions import is_unsure, title_of
from eventrecd.service.messages import album_by_id, trip_message
from eventrecd.service.pages import page_of
from eventrecd.store.albums import AlbumFilter, AlbumOutline
from eventrecd.store.trips import TripRow

TRIPS, UNSURE, NO_EVENT, EVERYDAY = GROUPS = ("trips", "unsure", "no-event", "everyday")


class _Kind(NamedTuple):
    event: str = ""
    group: str = ""


_ALL = _Kind()


class _Entry(NamedTuple):
    row: AlbumOutline | TripRow
    kinds: tuple[_Kind, ...]
    """The filters under which it is listed."""
    years: range


class _Line(NamedTuple):
    year: int
    row: AlbumOutline | TripRow | None = None
    everyday_photos: int = 0


def list_timeline(daemon: Daemon, request: pb.ListTimelineRequest) -> pb.ListTimelineResponse:
    if request.group and (request.event or request.group not in GROUPS):
        raise InvalidInput(f"Give an event, or one of the groups {', '.join(GROUPS)}.")
    kind, year = _Kind(request.event, request.group), request.year
    entries = sorted(_entries(daemon), key=lambda entry: entry.row.start, reverse=True)
    in_year = [entry for entry in entries if not year or year in entry.years]
    of_kind = [entry for entry in entries if kind in entry.kinds]
    by_kind = Counter(each for entry in in_year for each in entry.kinds)
    by_year = Counter(each for entry in of_kind for each in entry.years)
    page, token = page_of(list(_lines(in_year, kind, year)), request.page)
    return pb.ListTimelineResponse(
        entries=[_message(daemon, line) for line in page],
        next_page_token=token,
        by_kind=[pb.TimelineCount(**each._asdict(), year=year, entries=number) for each, number in by_kind.items()],
        by_year=[
            pb.TimelineCount(**kind._asdict(), year=each, entries=number)
            for each, number in [(0, len(of_kind)), *sorted(by_year.items(), reverse=True)]
        ],
    )


def _entries(daemon: Daemon) -> Iterator[_Entry]:
    for trip in daemon.index.trips.find(AlbumFilter()):
        yield _Entry(trip, (_ALL, _Kind(group=TRIPS)), _years(trip))
    for album in daemon.index.albums.outlines():
        yield _Entry(album, _kinds(album), _years(album))


def _kinds(album: AlbumOutline) -> tuple[_Kind, ...]:
    if album.event:
        kind = _Kind(event=album.event)
    elif is_unsure(album):
        kind = _Kind(group=UNSURE)
    elif album.trip_id:
        return ()
    elif album.stray and not album.name:
        return (_Kind(group=EVERYDAY),)
    else:
        kind = _Kind(group=NO_EVENT)
    return (kind,) if album.trip_id else (_ALL, kind)


def _years(row: AlbumOutline | TripRow) -> range:
    return range(int(row.start[:4]), int(row.end[:4]) + 1) if row.start else range(0)


def _lines(entries: Sequence[_Entry], kind: _Kind, only_year: int) -> Iterator[_Line]:
    for year, of_year in groupby(entries, lambda entry: only_year or entry.years.start):
        everyday_photos = 0
        for entry in of_year:
            if kind in entry.kinds:
                yield _Line(year, entry.row)
            elif kind == _ALL and _Kind(group=EVERYDAY) in entry.kinds:
                everyday_photos += entry.row.photos
        if everyday_photos:
            yield _Line(year, everyday_photos=everyday_photos)


def _message(daemon: Daemon, line: _Line) -> pb.TimelineEntry:
    if line.row is None:
        return pb.TimelineEntry(year=line.year, everyday_photos=line.everyday_photos)
    if isinstance(line.row, AlbumOutline):
        return pb.TimelineEntry(year=line.year, album=album_by_id(daemon, line.row.id))
    albums = daemon.index.albums.of_trip(line.row.id)
    occasions = [title_of(album, daemon.intent) for album in albums if (album.event or album.name) and len(albums) > 1]
    return pb.TimelineEntry(year=line.year, trip=trip_message(daemon, line.row), occasions=occasions)
