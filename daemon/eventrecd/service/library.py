"""The calls that say what is known."""

import os
import re

from eventrec.errors import InvalidInput, NotFound
from eventrec.uris import readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd import jobs
from eventrecd.daemon import Daemon
from eventrecd.jobs import Priority
from eventrecd.lookups import album_at, albums_at, problems_at
from eventrecd.service.calls import path_in
from eventrecd.service.events import event_id_of
from eventrecd.service.messages import album_by_id, album_message, explanation_message, photo_message, problem_message
from eventrecd.service.pages import LARGEST_SIZE, page_of, place_of, size_of, span_of, token_for
from eventrecd.store.albums import AlbumFilter, Where

LONGEST_SEARCH = 1000
_DATE = re.compile(r"\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?", re.ASCII)


def list_albums(daemon: Daemon, request: pb.ListAlbumsRequest) -> pb.ListAlbumsResponse:
    wanted = AlbumFilter(
        where=_where(daemon, request.uri),
        event=request.event and event_id_of(daemon, request.event),
        since=request.since and _date(request.since),
        until=request.until and _date(request.until),
        changed_after=request.changed_after,
        sorts_before=place_of(request.page) or "",
    )
    size = size_of(request.page)
    albums = daemon.index.albums.find(wanted, size + 1)
    token = token_for(albums[size - 1].sort_key) if len(albums) > size else ""
    return pb.ListAlbumsResponse(albums=[album_message(daemon, each) for each in albums[:size]], next_page_token=token)


def count_albums(daemon: Daemon, request: pb.CountAlbumsRequest) -> pb.CountAlbumsResponse:
    page, token = page_of(daemon.index.albums.counts(_where(daemon, request.uri)), request.page)
    return pb.CountAlbumsResponse(counts=[pb.AlbumCount(**each._asdict()) for each in page], next_page_token=token)


def get_album(daemon: Daemon, request: pb.AlbumRef) -> pb.Album:
    if not (request.id or request.uri):
        raise InvalidInput("Name the album, by its id or by the URI of its folder or of one of its photos.")
    album = album_by_id(daemon, request.id or album_at(daemon.index, path_in(daemon, request.uri)))
    if album is None:
        raise NotFound(f"There is no album with the id {request.id!r}. `eventrec albums --json` lists the ids.")
    return album


async def meet_album(daemon: Daemon, request: pb.AlbumRef) -> pb.Album:
    """Like get_album, but photos that are not known yet are recognised first."""
    try:
        return get_album(daemon, request)
    except NotFound:
        if not (request.uri and os.path.exists(path := path_in(daemon, request.uri))):
            raise
    await daemon.run(jobs.Tag((path,), dry_run=True), Priority.CLIENT)
    return get_album(daemon, request)


async def explain_album(daemon: Daemon, request: pb.AlbumRef) -> pb.Explanation:
    album = await meet_album(daemon, request)
    return explanation_message(daemon, await daemon.run(jobs.Explain(album.id), Priority.QUERY))


def list_photos(daemon: Daemon, request: pb.ListPhotosRequest) -> pb.ListPhotosResponse:
    album, (start, stop) = daemon.index.albums.get(get_album(daemon, request.album).id), span_of(request.page)
    files = daemon.index.files.of_album(album.id, start, stop - start + 1) if album else []
    photos = [photo_message(daemon, file, album) for file in files[: stop - start]]
    return pb.ListPhotosResponse(photos=photos, next_page_token=token_for(stop) if len(files) > len(photos) else "")


def get_photo(daemon: Daemon, request: pb.GetPhotoRequest) -> pb.Photo:
    if not (request.id or request.uri):
        raise InvalidInput("Name the photo, by its id or its URI.")
    name = path_in(daemon, request.uri) if request.uri else f"The photo {request.id}"
    if file := daemon.index.files.at(name) if request.uri else daemon.index.files.get(request.id):
        return photo_message(daemon, file, daemon.index.albums.get(file.album_id))
    raise NotFound(f"{readable(name)} is not in the index. Run `eventrec tag` or `eventrec watch` on its folder.")


async def search(daemon: Daemon, request: pb.SearchRequest) -> pb.SearchResponse:
    if not 0 < len(request.text.strip()) <= LONGEST_SEARCH:
        raise InvalidInput(f"Say what to look for, in at most {LONGEST_SEARCH:,} characters.")
    known, found = daemon.totals(), jobs.Found([], [])
    if daemon.index.embeddings.any():
        count = min(span_of(request.page)[1] + 1, LARGEST_SIZE)
        found = await daemon.run(jobs.Search(request.text.strip(), count), Priority.QUERY)
    (albums, more_albums), (photos, more_photos) = (
        page_of(found.albums, request.page),
        page_of(found.photos, request.page),
    )
    response = pb.SearchResponse(
        next_page_token=more_albums or more_photos, embedded=known.embedded, total=known.photos
    )
    for match in albums:
        if album := album_by_id(daemon, match.album_id):
            response.albums.add(album=album, score=match.score, best=_photo_of(match))
    for match in photos:
        response.photos.add(photo=_photo_of(match), score=match.score, album_id=match.album_id)
    return response


def list_problems(daemon: Daemon, request: pb.ListProblemsRequest) -> pb.ListProblemsResponse:
    page, token = page_of(problems_at(daemon.index, [path_in(daemon, request.uri or "file:///")]), request.page)
    return pb.ListProblemsResponse(problems=map(problem_message, page), next_page_token=token)


def _where(daemon: Daemon, uri: str) -> Where | None:
    return albums_at(daemon.index, [path_in(daemon, uri)]) if uri else None


def _photo_of(match: jobs.Match) -> pb.PhotoRef:
    return pb.PhotoRef(id=match.file_id, uri=uri_of(match.path))


def _date(text: str) -> str:
    if not _DATE.fullmatch(text):
        raise InvalidInput(f"{text!r} is not a date. Write it as 2022, 2022-06 or 2022-06-11.")
    return text
