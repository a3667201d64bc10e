"""Finds the album or the trip that a request names."""

import os
from typing import NamedTuple

from eventrec.errors import InvalidInput, NotFound
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd import jobs
from eventrecd.daemon import Daemon
from eventrecd.jobs import Priority
from eventrecd.lookups import album_at, albums_at
from eventrecd.service.calls import path_in
from eventrecd.store.albums import AlbumFilter, AlbumRow
from eventrecd.store.trips import TripRow


class Target(NamedTuple):
    row: AlbumRow | TripRow
    albums: list[AlbumRow]
    """The album alone, or those of the trip in time order."""

    @property
    def is_trip(self) -> bool:
        return isinstance(self.row, TripRow)


def find_album(daemon: Daemon, request: pb.AlbumRef) -> AlbumRow:
    if not (request.id or request.uri):
        raise InvalidInput("Name the album, by its id or by the URI of its folder or of one of its photos.")
    if album := daemon.index.albums.get(request.id or album_at(daemon.index, path_in(daemon, request.uri))):
        return album
    if daemon.index.trips.get(request.id):
        raise InvalidInput(f"{request.id} is a trip. Name one of its albums, which `eventrec albums` lists.")
    raise NotFound(f"There is no album or trip with the id {request.id!r}. `eventrec albums` lists the ids.")


def find_target(daemon: Daemon, request: pb.AlbumRef) -> Target:
    """A folder that holds several albums stands for their trip, if they have one."""
    index, trip = daemon.index, daemon.index.trips.get(request.id)
    try:
        if not trip:
            return Target(album := find_album(daemon, request), [album])
    except InvalidInput:
        there = index.albums.find(AlbumFilter(albums_at(index, [path_in(daemon, request.uri)]))) if request.uri else []
        trip_ids = {album.trip_id for album in there if album.trip_id or not album.stray}
        if len(trip_ids) != 1 or not (trip := index.trips.get(trip_ids.pop())):
            raise
    return trip_target(daemon, trip)


def trip_target(daemon: Daemon, trip: TripRow) -> Target:
    return Target(trip, daemon.index.albums.of_trip(trip.id))


async def look_if_unknown(daemon: Daemon, request: pb.AlbumRef) -> pb.AlbumRef:
    """Photos that are not known yet are recognised first, as by a dry run."""
    try:
        find_target(daemon, request)
    except NotFound:
        if not (request.uri and os.path.exists(path := path_in(daemon, request.uri))):
            raise
        await daemon.run(jobs.Tag((path,), dry_run=True), Priority.CLIENT)
    except InvalidInput:  # the caller may know what to do with several albums
        pass
    return request
