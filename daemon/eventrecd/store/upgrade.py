"""Moves the user's requests out of an index of format 1, before its migration drops them."""

import os
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from eventrecd.store.choices import order_of_time
from eventrecd.store.database import Database
from eventrecd.store.intent import IntentStore
from eventrecd.store.undone import UndonePhotos, add_undone


def keep_requests_of_format_1(index_file: Path, store: IntentStore) -> None:
    """It may be interrupted and run again."""
    if not index_file.exists():
        return
    with closing(Database(index_file)) as database:
        if database.value("PRAGMA user_version") != 1:
            return
        tagged = database.rows(
            "SELECT album_id, max(allowed_at) FROM files WHERE album_id IS NOT NULL AND allowed_at GROUP BY album_id"
        )
        undone = database.rows(
            "SELECT undone_at, path, lower(hex(fingerprint)) FROM files JOIN folders ON folders.id = folder_id "
            "WHERE undone_at > allowed_at AND fingerprint IS NOT NULL UNION ALL "
            "SELECT undone_at, x'', lower(hex(fingerprint)) FROM departed WHERE undone_at > allowed_at ORDER BY 1"
        )
    undos = []
    for at, group in groupby(undone, lambda row: row[0]):
        _, folders, photos = zip(*group, strict=True)
        undos.append(UndonePhotos(order_of_time(at), sorted({os.fsdecode(f) for f in folders if f}), list(photos)))
    add_undone(index_file.parent, undos)
    albums = {album_id: order_of_time(at) for album_id, at in tagged}
    choices = store.current.choices
    latest = max(choices.order, *albums.values(), *(undo.order for undo in undos), 0)
    store.choose(replace(choices, upgraded=True, tagged_albums=albums, order=latest))
