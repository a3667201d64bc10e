"""The calls that say what is known."""

import os
import re
import time

from eventrec.errors import InvalidInput, NotFound
from eventrec.recognition.catalogue import NO_EVENT
from eventrec.uris import readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd import jobs
from eventrecd.daemon import Daemon
from eventrecd.jobs import Priority
from eventrecd.service.calls import path_in
from eventrecd.service.events import event_id_of
from eventrecd.service.messages import album_by_id, album_message, explanation_message, photo_message, problem_message
from eventrecd.service.pages import LARGEST_SIZE, page_of, place_of, size_of, span_of, token_for
from eventrecd.store.index import Condition
from eventrecd.store.lookups import album_at, albums_at, file_at, problems_at

LONGEST_SEARCH = 1000
_DATE = re.compile(r"\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?", re.ASCII)
_PHOTOS = (
    "SELECT files.*, path, (SELECT event FROM albums WHERE id = album_id) AS event, EXISTS (SELECT 1 FROM embeddings "
    "WHERE fingerprint = files.fingerprint) AS analysed FROM files JOIN folders ON folders.id = folder_id"
)


def list_albums(daemon: Daemon, request: pb.ListAlbumsRequest) -> pb.ListAlbumsResponse:
    conditions = [Condition("1")]
    if request.event:
        event = event_id_of(daemon, request.event)
        conditions.append(Condition("event IS ?", [None if event == NO_EVENT else event]))
    if request.uri:
        conditions.append(albums_at(daemon.index, [path_in(daemon, request.uri)]))
    if request.since:
        conditions.append(Condition("end >= ?", [_date(request.since)]))
    if request.until:  # "~" sorts after whatever can follow a part of a date, and undated albums before "0"
        conditions.append(Condition("sort_key >= '0' AND sort_key < ?", [_date(request.until) + "~"]))
    if request.changed_after:
        conditions.append(Condition("revision > ?", [request.changed_after]))
    if place := place_of(request.page):
        conditions.append(Condition("sort_key < ?", [place]))
    size = size_of(request.page)
    rows = daemon.index.rows(
        f"SELECT * FROM albums WHERE {' AND '.join(each.sql for each in conditions)} ORDER BY sort_key DESC LIMIT ?",
        *(value for each in conditions for value in each.values),
        size + 1,
    )
    token = token_for(rows[size - 1]["sort_key"]) if len(rows) > size else ""
    return pb.ListAlbumsResponse(albums=[album_message(daemon, row) for row in rows[:size]], next_page_token=token)


def count_albums(daemon: Daemon, request: pb.CountAlbumsRequest) -> pb.CountAlbumsResponse:
    within = albums_at(daemon.index, [path_in(daemon, request.uri)]) if request.uri else Condition("1")
    rows = daemon.index.rows(
        "SELECT coalesce(event, ?) AS event, CAST(substr(start, 1, 4) AS INTEGER) AS year, count(*) AS albums, "
        f"sum(photos) AS photos FROM albums WHERE {within.sql} GROUP BY 1, 2 ORDER BY 1, 2",
        NO_EVENT,
        *within.values,
    )
    page, token = page_of(rows, request.page)
    return pb.CountAlbumsResponse(counts=[pb.AlbumCount(**dict(row)) for row in page], next_page_token=token)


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
    await daemon.run(jobs.Tag((path,), time.time(), dry_run=True, complete=False, method=None), Priority.CLIENT)
    return get_album(daemon, request)


async def explain_album(daemon: Daemon, request: pb.AlbumRef) -> pb.Explanation:
    album = await meet_album(daemon, request)
    return explanation_message(daemon, await daemon.run(jobs.Explain(album.id), Priority.QUERY))


def list_photos(daemon: Daemon, request: pb.ListPhotosRequest) -> pb.ListPhotosResponse:
    album, (start, stop) = get_album(daemon, request.album), span_of(request.page)
    rows = daemon.index.rows(
        f"{_PHOTOS} WHERE files.id IN (SELECT id FROM files WHERE album_id = ? ORDER BY position, id LIMIT ? OFFSET ?) "
        "ORDER BY position, files.id",
        album.id,
        stop - start + 1,
        start,
    )
    token = token_for(stop) if len(rows) > stop - start else ""
    return pb.ListPhotosResponse(photos=map(photo_message, rows[: stop - start]), next_page_token=token)


def get_photo(daemon: Daemon, request: pb.GetPhotoRequest) -> pb.Photo:
    if not (request.id or request.uri):
        raise InvalidInput("Name the photo, by its id or its URI.")
    file_id, name = request.id, f"The photo {request.id}"
    if request.uri:
        name = path_in(daemon, request.uri)
        file_id = file["id"] if (file := file_at(daemon.index, name)) else 0
    if photo := daemon.index.row(f"{_PHOTOS} WHERE files.id = ?", file_id):
        return photo_message(photo)
    raise NotFound(f"{readable(name)} is not in the index. Run `eventrec tag` or `eventrec watch` on its folder.")


async def search(daemon: Daemon, request: pb.SearchRequest) -> pb.SearchResponse:
    if not 0 < len(request.text.strip()) <= LONGEST_SEARCH:
        raise InvalidInput(f"Say what to look for, in at most {LONGEST_SEARCH:,} characters.")
    known, found = daemon.totals(), jobs.Found([], [])
    if daemon.index.row("SELECT 1 FROM embeddings LIMIT 1"):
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


def _photo_of(match: jobs.Match) -> pb.PhotoRef:
    return pb.PhotoRef(id=match.file_id, uri=uri_of(match.path))


def _date(text: str) -> str:
    if not _DATE.fullmatch(text):
        raise InvalidInput(f"{text!r} is not a date. Write it as 2022, 2022-06 or 2022-06-11.")
    return text
