"""Rows and results as the API's messages."""

import json
import sqlite3
from collections.abc import Iterable
from functools import lru_cache

from eventrec.progress import Progress
from eventrec.recognition.catalogue import Catalogue
from eventrec.uris import readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrec.xmp.tag import Tag
from eventrecd.daemon import Daemon
from eventrecd.jobs import Explained
from eventrecd.store.index import Row, file_path
from eventrecd.store.lookups import Problem
from eventrecd.store.times import as_text


def album_message(daemon: Daemon, album: Row) -> pb.Album:
    """The message may be shared, so it must not be changed."""
    if (answer := daemon.unapplied.get(album["id"])) and answer.event:  # it holds from the moment that it is stored
        name = daemon.catalogue.names.get(answer.event)
        tag = name and Tag(daemon.settings.tag_root, name).path
        album = dict(album) | {"label": answer.event, "event": name and answer.event, "tag": tag}
    if isinstance(album, sqlite3.Row):
        return _remembered_album(daemon, album, daemon.catalogue_number)
    return _album(daemon, album)


@lru_cache(maxsize=4096)
def _remembered_album(daemon: Daemon, album: sqlite3.Row, catalogue_number: int) -> pb.Album:
    """Making these messages is most of the cost of a list."""
    return _album(daemon, album)


def _album(daemon: Daemon, album: Row) -> pb.Album:
    return pb.Album(
        id=album["id"],
        folder_uris=album["folder_uris"].split(),
        photos=album["photos"],
        analysed=album["analysed"],
        start=album["start"],
        end=album["end"],
        event=album["event"],
        tag=album["tag"],
        confidence=1 if album["label"] else album["confidence"],
        source="user" if album["label"] else "model",
        candidates=candidate_messages(daemon.catalogue, json.loads(album["candidates"])),
        cover=pb.PhotoRef(id=album["cover_id"], uri=album["cover_uri"]) if album["cover_id"] else None,
        revision=album["revision"],
        stray=bool(album["stray"]),
        erased=album["erased"],
    )


def album_by_id(daemon: Daemon, album_id: str) -> pb.Album | None:
    row = daemon.index.row("SELECT * FROM albums WHERE id = ?", album_id)
    return album_message(daemon, row) if row else None


def candidate_messages(catalogue: Catalogue, candidates: Iterable[tuple[str, float]]) -> list[pb.Candidate]:
    names = catalogue.names
    return [
        pb.Candidate(event=event, probability=chance, name=names[event])
        for event, chance in candidates
        if event in names
    ]


def photo_message(file: sqlite3.Row) -> pb.Photo:
    return pb.Photo(
        id=file["id"],
        uri=uri_of(file_path(file)),
        album_id=file["album_id"],
        event=file["event"],
        tag=file["due"],
        taken=as_text(file["taken"]),
        primary=bool(file["is_primary"]),
        analysed=bool(file["analysed"]),
        erased=bool(file["erased"]),
    )


def explanation_message(daemon: Daemon, explained: Explained) -> pb.Explanation:
    guesses = [
        pb.Guess(candidate=candidate, objects=guess.objects, scenes=guess.scenes, hints=guess.hints)
        for guess in explained.guesses
        for candidate in candidate_messages(daemon.catalogue, [(guess.event, guess.probability)])
    ]
    telling = [pb.PhotoRef(id=file_id, uri=uri_of(path)) for file_id, path in explained.telling]
    return pb.Explanation(album=album_by_id(daemon, explained.album_id), guesses=guesses, telling=telling)


def problem_message(problem: Problem) -> pb.Problem:
    return pb.Problem(uri=uri_of(problem.path), reason=readable(problem.reason))


def progress_message(progress: Progress) -> pb.Progress:
    return pb.Progress(**progress._asdict())
