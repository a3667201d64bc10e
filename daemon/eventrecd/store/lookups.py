"""Finds what the index knows of a path."""

import os
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from eventrec.errors import InvalidInput, NotFound
from eventrec.uris import readable
from eventrecd.store.index import Condition, Index, albums_under, file_path, folders_under

FILES = "SELECT files.*, folders.path FROM files JOIN folders ON folders.id = folder_id"


class Problem(NamedTuple):
    path: str
    reason: str


def canonical(index: Index, path: str) -> str:
    """The real path, unless the index knows this one: a linked folder inside a library stays a part of it."""
    plain, real = os.path.normpath(path), os.path.realpath(path)
    if plain == real:
        return real
    below = folders_under([plain])
    if index.row(f"{below.sql} LIMIT 1", *below.values) or file_at(index, plain):
        return plain
    # A linked photo has its sidecar beside the link.
    return (
        os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)) if os.path.isfile(real) else real
    )


def file_at(index: Index, path: str) -> sqlite3.Row | None:
    return index.row(f"{FILES} WHERE path = ? AND name = ?", *os.path.split(os.fsencode(path)))


def shots_of(index: Index, album_id: str) -> list[sqlite3.Row]:
    """The file that stands for each shot, in the order in which they were taken."""
    return index.rows(
        "SELECT files.id, fingerprint, taken, size, mtime_ns, folder_id, name, path FROM files "
        "JOIN folders ON folders.id = folder_id WHERE album_id = ? AND is_primary ORDER BY position",
        album_id,
    )


def albums_at(index: Index, paths: Iterable[str]) -> Condition:
    """Whether a row of albums has a file at or below any of the paths."""
    files = {path: file_at(index, path) for path in paths}
    below = albums_under(path for path, file in files.items() if file is None)
    ids = list({file["album_id"] for file in files.values() if file is not None})
    if not ids:
        return below
    return Condition(f"({below.sql} OR id IN ({', '.join('?' * len(ids))}))", [*below.values, *ids])


def album_at(index: Index, path: str) -> str:
    """The id of the one album at a photo or folder."""
    if file := file_at(index, path):
        if file["problem"]:
            raise InvalidInput(f"{readable(path)} is in no album. {file['problem']}")
        ids = [file["album_id"]] if file["album_id"] else []
    else:
        own = "SELECT album_id FROM album_folders JOIN folders ON folders.id = folder_id WHERE path = ?"
        below = albums_under([path])
        ids = index.column(own, os.fsencode(path)) or index.column(
            f"SELECT id FROM albums WHERE {below.sql}", *below.values
        )
    if not ids:
        raise NotFound(f"No album is known at {readable(path)}. Name a folder that holds photos, or one of its photos.")
    if len(ids) > 1:
        raise InvalidInput(f"{readable(path)} holds {len(ids)} albums. Name one photo of the album that you mean.")
    return str(ids[0])


def problems_at(index: Index, paths: Iterable[str]) -> list[Problem]:
    """By path. When the sidecars of several files in a folder fail for one reason, the folder is named once."""
    files = {path: file_at(index, path) for path in paths}
    below = folders_under(path for path, file in files.items() if file is None)
    troubled = index.rows(
        f"{FILES} WHERE (files.problem IS NOT NULL OR sidecar_problem IS NOT NULL) AND folder_id IN ({below.sql})",
        *below.values,
    )
    unlisted = index.rows(
        f"SELECT path, problem FROM folders WHERE problem IS NOT NULL AND id IN ({below.sql})", *below.values
    )
    problems = [Problem(os.fsdecode(folder["path"]), folder["problem"]) for folder in unlisted]
    unwritten = []
    for file in (*troubled, *filter(None, files.values())):
        if file["problem"]:
            problems.append(Problem(file_path(file), file["problem"]))
        elif file["sidecar_problem"]:
            unwritten.append(Problem(file_path(file), file["sidecar_problem"]))
    return sorted({*problems, *by_folder(unwritten)})


def by_folder(problems: Iterable[Problem]) -> list[Problem]:
    alike: dict[Problem, set[Problem]] = {}
    for problem in problems:
        alike.setdefault(Problem(os.path.dirname(problem.path), problem.reason), set()).add(problem)
    return [
        Problem(common.path, f"{len(each)} files were left as they were. {common.reason}")
        if len(each) > 1
        else each.pop()
        for common, each in alike.items()
    ]
