"""The albums that `eventrec review PATH…` goes through."""

import os
from collections.abc import Sequence

from eventrec.client.api import Client, Outcome, PathLike
from eventrec.errors import NotFound
from eventrec.progress import Report
from eventrec.v1 import eventrec_pb2 as pb


def albums_at(client: Client, paths: Sequence[PathLike], report: Report) -> Outcome:
    """Recognises what is not yet known, and writes no tag. Only a scan can tell whether a folder is wholly known."""
    album_ids = {path: _album_id(client, path) for path in paths}
    known = {
        album_id: client.call(client.stub.GetAlbum, pb.AlbumRef(id=album_id))
        for album_id in dict.fromkeys(album_ids.values())
        if album_id
    }
    if all(album_id and known[album_id].candidates for album_id in album_ids.values()):
        return Outcome(list(known.values()))
    return client.tag(paths, dry_run=True, report=report)


def _album_id(client: Client, path: PathLike) -> str:
    try:
        return client.photo(path).album_id if os.path.isfile(path) else ""
    except NotFound:
        return ""
