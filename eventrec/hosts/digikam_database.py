"""Reading digiKam's own database, to know what a reread would do there. It is never written."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs

from eventrec.hosts.digikam_settings import Settings
from eventrec.mounts import mount_table

_PHOTOS = """
    FROM Images JOIN Albums ON Albums.id = Images.album JOIN AlbumRoots ON AlbumRoots.id = Albums.albumRoot
"""
_TAGS = f"""
    WITH RECURSIVE Paths(id, path) AS (
        SELECT id, name FROM Tags WHERE pid = 0
        UNION SELECT Tags.id, path || '|' || name FROM Tags JOIN Paths ON Tags.pid = Paths.id
    )
    SELECT albumRoot, relativePath, Images.name, path {_PHOTOS}
    JOIN ImageTags ON ImageTags.imageid = Images.id JOIN Paths ON Paths.id = tagid
    WHERE substr(path, 1, length(:root)) = :root
"""
_WORK = f"""
    SELECT albumRoot, relativePath, Images.name, 'rating', CAST(rating AS TEXT) {_PHOTOS}
    JOIN ImageInformation ON imageid = Images.id WHERE rating > 0
    UNION ALL
    SELECT albumRoot, relativePath, Images.name, iif(ImageComments.type = 1, 'caption', 'title'), comment {_PHOTOS}
    JOIN ImageComments ON imageid = Images.id WHERE ImageComments.type IN (1, 3) AND language = 'x-default'
"""


class DigikamDatabase:
    """Raises sqlite3.Error if it cannot be read, as with MySQL."""

    def __init__(self, settings: Settings) -> None:
        if settings.value("Database Settings", "Database Type") not in ("", "QSQLITE"):
            raise sqlite3.NotSupportedError("it is not an SQLite file")
        path = Path(os.path.expandvars(settings.value("Database Settings", "Database Name")), "digikam4.db")
        self._db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)

    def close(self) -> None:
        self._db.close()

    def tags_under(self, root: str) -> dict[str, set[str]]:
        """By the photo's real path."""
        tags = defaultdict(set)
        for path, (tag,) in self._rows(_TAGS, {"root": f"{root}|"}):
            tags[path].add(tag)
        return tags

    def users_work(self) -> Iterator[tuple[str, list[str]]]:
        """Each rating, caption and title, as (path, [kind, value])."""
        return self._rows(_WORK, {})

    def _rows(self, query: str, parameters: dict[str, str]) -> Iterator[tuple[str, list[str]]]:
        """Photos that are offline are left out."""
        collections = self._db.execute("SELECT id, identifier, specificPath FROM AlbumRoots").fetchall()
        roots = {root: [volume + within for volume in _volumes(identifier)] for root, identifier, within in collections}
        for root, folder, name, *values in self._db.execute(query, parameters).fetchall():
            if found := next((each for each in roots[root] if os.path.exists(f"{each}{folder}/{name}")), None):
                roots[root] = [found]
                yield os.path.join(os.path.realpath(found + folder), name), values


def _volumes(identifier: str) -> list[str]:
    """Where a collection's disk may be. digiKam names it by a path, or by an id that does not say where it is."""
    fields = parse_qs(identifier.partition("?")[2].replace("+", "%2B"))
    if paths := fields.get("path") or fields.get("mountpath"):
        return paths
    return list(mount_table())
