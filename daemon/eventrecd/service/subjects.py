"""What a request says, and of which photos."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from eventrec.albums.timeline import HOUR
from eventrec.errors import InvalidInput, NotFound
from eventrec.naming.titles import one_line
from eventrec.recognition.catalogue import NO_EVENT
from eventrec.uris import readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd.daemon import Daemon
from eventrecd.intent import answers as kinds
from eventrecd.intent.answers import GIVEN, Subject
from eventrecd.lookups import albums_at
from eventrecd.service.calls import path_in, paths_in
from eventrecd.service.events import event_id_of
from eventrecd.service.targets import Target, find_target, look_if_unknown, trip_target
from eventrecd.store.albums import AlbumFilter, AlbumRow, time_as_seconds

LONGEST_TITLE = 200


class Said(NamedTuple):
    kind: str
    event: str
    subject: Subject


async def said_in(daemon: Daemon, request: pb.AnswerAlbumRequest) -> Said:
    """Raises InvalidInput for a request that says nothing, or nothing possible."""
    what = request.WhichOneof("answer")
    event = _enabled_event(daemon, request.event) if what == "event" and request.event else ""
    await look_if_unknown(daemon, request.album)
    if what == "trip" or (event == kinds.TRIP and event not in daemon.intent.catalogue.names):
        return _trip_or_not(daemon, request.album, is_trip=request.trip or what != "trip")
    target = find_target(daemon, request.album)
    if event == NO_EVENT and target.is_trip:
        return Said(kinds.NO_TRIP, "", subject_of(daemon, target.albums))
    if event:
        subject = subject_of(daemon, _rest_of(target))
        typical, irrelevant = (
            _marked(daemon, subject, uris) for uris in (request.typical_uris, request.irrelevant_uris)
        )
        return Said(kinds.LABEL, event, subject._replace(typical=typical, irrelevant=irrelevant))
    subject = subject_of(daemon, target.albums)
    if what == "title":
        if len(title := one_line(request.title)) > LONGEST_TITLE:
            raise InvalidInput(f"A title has at most {LONGEST_TITLE} characters. Choose a shorter one.")
        return Said(kinds.TRIP_NAME if target.is_trip else kinds.NAME, title and GIVEN, subject._replace(title=title))
    if request.skip:
        return Said(kinds.SKIP, "", subject)
    if request.split_at_uri or request.split_trip_at_uri:
        return _split(daemon, target, request)
    if what == "join":
        return _join(daemon, target, find_target(daemon, await look_if_unknown(daemon, request.join)))
    raise InvalidInput('Give the answer: an event or "none", a title, a skip, a split or a join.')


async def move_in(daemon: Daemon, request: pb.MovePhotosRequest) -> Said:
    index, paths = daemon.index, paths_in(daemon, request.uris)
    for uri in {uri_of(path) for path in paths if not index.files.at(path)}:
        await look_if_unknown(daemon, pb.AlbumRef(uri=uri))
    pictures, sources = [], {}
    for path in paths:
        file = index.files.at(path)
        if not (file and file.fingerprint and (album := index.albums.get(file.album_id))):
            raise InvalidInput(f"{readable(path)} is not a photo of any album. Name the photos that are to move.")
        pictures.append(index.files.picture_of_shot(file).hex())
        sources[album.id] = album
    subject = subject_of(daemon, list(sources.values()))._replace(photos=tuple(dict.fromkeys(pictures)))
    if not request.HasField("to"):
        return Said(kinds.MOVE, "", subject)
    target = find_target(daemon, await look_if_unknown(daemon, request.to))
    other = subject_of(daemon, [max(_rest_of(target), key=lambda album: album.photos)])
    if not (staying := tuple(photo for photo in other.photos if photo not in set(pictures))):
        raise InvalidInput("Those photos are that album already. Name another album to move them to.")
    return Said(kinds.MOVE, GIVEN, _with_other(subject, other._replace(photos=staying)))


def subject_of(daemon: Daemon, albums: Sequence[AlbumRow]) -> Subject:
    index, ids = daemon.index, [album.id for album in sorted(albums, key=lambda album: -album.photos)]
    pictures = [shot.fingerprint for album in albums for shot in index.files.shots_of(album.id)]
    if not pictures:
        raise NotFound("The album's photos have just moved or gone. Answer again in a moment.")
    folder_uris = tuple(dict.fromkeys(uri for album in albums for uri in album.folder_uris.split()))
    others = filter(None, map(index.albums.get, index.files.count_by_album(pictures).keys() - set(ids)))
    return Subject(
        album_id=ids[0],
        other_album_ids=tuple(ids[1:]),
        folder_uris=folder_uris,
        photos=tuple(picture.hex() for picture in pictures),
        given=datetime.now(UTC).isoformat(timespec="seconds"),
        start=min((album.start for album in albums if album.start), default=""),
        end=max(album.end for album in albums),
        copy_uris=tuple(sorted({uri for other in others for uri in other.folder_uris.split()}.difference(folder_uris))),
    )


def _rest_of(target: Target) -> list[AlbumRow]:
    """A kind that is given to a trip is not meant for the day's outings within it, unless it has nothing else."""

    def is_outing(album: AlbumRow) -> bool:
        lasts = (time_as_seconds(album.end) or 0) - (time_as_seconds(album.start) or 0)
        return bool(album.event) and lasts < 18 * HOUR and 2 * album.photos <= target.row.photos

    return [album for album in target.albums if not is_outing(album)] or target.albums


def _trip_or_not(daemon: Daemon, ref: pb.AlbumRef, *, is_trip: bool) -> Said:
    """Of a folder, it is said of all the albums there."""
    albums = (
        daemon.index.albums.find(AlbumFilter(albums_at(daemon.index, [path_in(daemon, ref.uri)]))) if ref.uri else []
    )
    if not is_trip and len(trip_ids := {album.trip_id for album in albums if album.trip_id}) > 1:
        raise InvalidInput(f"That folder holds {len(trip_ids)} trips. Name one by its id: see `eventrec albums`.")
    albums = [album for album in albums if is_trip or album.trip_id or not album.stray]
    subject = subject_of(daemon, albums[::-1] or find_target(daemon, ref).albums)
    return Said(kinds.TRIP if is_trip else kinds.NO_TRIP, "", subject)


def _split(daemon: Daemon, target: Target, request: pb.AnswerAlbumRequest) -> Said:
    uri, of_trip = request.split_at_uri or request.split_trip_at_uri, target.is_trip or bool(request.split_trip_at_uri)
    if of_trip and not target.is_trip:
        if not (trip := daemon.index.trips.get(target.albums[0].trip_id)):
            raise InvalidInput("That photo is in no trip. Leave out --trip to split its album.")
        target = trip_target(daemon, trip)
    (picture,) = _marked(daemon, whole := subject_of(daemon, target.albums), [uri])
    if picture == whole.photos[0]:
        raise InvalidInput("That is the first photo already. Name the first photo of the second part.")
    subject = subject_of(daemon, daemon.index.albums.find(AlbumFilter(albums_at(daemon.index, [path_in(daemon, uri)]))))
    subject = subject._replace(photos=subject.photos[subject.photos.index(picture) :])
    return Said(kinds.TRIP_SPLIT if of_trip else kinds.SPLIT, "", subject)


def _join(daemon: Daemon, first: Target, second: Target) -> Said:
    ids = {album.id for album in first.albums}
    if not ids.isdisjoint(album.id for album in second.albums):
        raise InvalidInput("Those are together already. Name two different albums or trips.")
    if first.is_trip or second.is_trip:
        return Said(kinds.TRIP, "", subject_of(daemon, [*first.albums, *second.albums]))
    return Said(kinds.JOIN, "", _with_other(subject_of(daemon, first.albums), subject_of(daemon, second.albums)))


def _with_other(subject: Subject, other: Subject) -> Subject:
    folder_uris = tuple(dict.fromkeys((*subject.folder_uris, *other.folder_uris)))
    copy_uris = tuple(sorted({*subject.copy_uris, *other.copy_uris}.difference(folder_uris)))
    return subject._replace(joined=other.photos, folder_uris=folder_uris, copy_uris=copy_uris)


def _marked(daemon: Daemon, subject: Subject, uris: Sequence[str]) -> tuple[str, ...]:
    """The fingerprints of these files' shots."""
    pictures = []
    for path in (path_in(daemon, uri) for uri in uris):
        file = daemon.index.files.at(path)
        if not file or file.video or file.album_id not in subject.album_ids:
            raise InvalidInput(f"{readable(path)} is not a photo of that album. Name one by its path.")
        pictures.append(daemon.index.files.picture_of_shot(file).hex())
    return tuple(pictures)


def _enabled_event(daemon: Daemon, text: str) -> str:
    event = event_id_of(daemon, text, or_trip=True)
    if event not in (NO_EVENT, kinds.TRIP, *daemon.intent.catalogue.names):
        raise InvalidInput(f"The event {event!r} is disabled. Run `eventrec events enable {event}` first.")
    return event
