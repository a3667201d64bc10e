"""Photos → albums, for the scopes in which something has changed."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

import numpy as np

from eventrec.albums.corrections import apply_corrections
from eventrec.albums.extent import extent_of
from eventrec.albums.grouping import find_albums
from eventrec.albums.homes import find_homes, visits_of
from eventrec.albums.identity import inherit_ids
from eventrec.albums.scope import scope_of, telling_name
from eventrec.albums.timeline import Group, Shot
from eventrec.arrays import Floats, unit
from eventrec.photos.capture import Capture
from eventrec.photos.neighbours import settle_dates
from eventrec.photos.shots import group_shots
from eventrec.recognition.catalogue import load_catalogue
from eventrec.recognition.evidence import Evidence
from eventrec.recognition.recogniser import Recogniser
from eventrec.uris import readable, uri_of
from eventrec.vision.network import Network
from eventrec.vision.space import TextSpace
from eventrecd.store.index import Index, digest
from eventrecd.store.times import as_text
from eventrecd.worker.corrections import Correction, corrections_in_force, scopes_linked_to
from eventrecd.worker.embedding import embed_files, from_blobs
from eventrecd.worker.workshop import Workshop

Files = list[sqlite3.Row]
"""The files of one shot, the one that stands for it first."""


def regroup(shop: Workshop) -> set[str]:
    """Returns the ids of the albums whose files have changed."""
    index, touched = shop.index, set[str]()
    corrections = corrections_in_force(shop)
    if scopes := index.column("SELECT DISTINCT scope FROM folders WHERE regroup ORDER BY scope"):
        shop.begin("Finding albums", len(scopes))
        done: set[bytes] = set()
        for scope in scopes:
            if scope not in done:
                linked = scopes_linked_to(scope, corrections)
                touched |= _regroup(shop, linked, [each for each in corrections if each.scopes & linked])
                done |= linked
            shop.advance()
    _remove_empty_albums(index)
    return touched


def _regroup(shop: Workshop, scopes: set[bytes], corrections: Sequence[Correction]) -> set[str]:
    index = shop.index
    files: list[Files] = []
    shots: list[Shot] = []
    groups: list[Group] = []
    for scope in sorted(scopes):
        scope_files, scope_shots = _shots_in(index, scope)
        found = _find(shop, scope, scope_files, scope_shots)
        groups += [group._replace(members=[len(shots) + member for member in group.members]) for group in found]
        files += scope_files
        shots += scope_shots
    if corrections:
        shot_of = {file["id"]: number for number, shot in enumerate(files) for file in shot}
        anchors = [tuple(shot_of.get(file_id, -1) for file_id in each.file_ids) for each in corrections]
        groups = apply_corrections(groups, shots, anchors)
    with index.transaction():
        folders = [row for scope in scopes for row in index.column("SELECT id FROM folders WHERE scope = ?", scope)]
        ids = inherit_ids([group.members for group in groups], _former_ids(index, files, folders))
        touched = {_store(index, album_id, group, files, shots) for album_id, group in zip(ids, groups, strict=True)}
        grouped = {member for group in groups for member in group.members}
        _release(index, (file for number, shot in enumerate(files) if number not in grouped for file in shot), folders)
    return {album_id for album_id in touched if album_id}


def _shots_in(index: Index, scope: bytes) -> tuple[list[Files], list[Shot]]:
    rows = index.execute(
        f"SELECT {', '.join(Capture._fields)}, files.id, folder_id, path, name, size, mtime_ns, video, fingerprint, "
        "album_id, position, is_primary FROM folders CROSS JOIN files ON folder_id = folders.id "
        "WHERE scope = ? AND files.problem IS NULL ORDER BY path, name",
        [scope],
    )
    files, shots = [], []
    for path, in_folder in groupby(rows, lambda row: row["path"]):
        folder, folder_rows = os.fsdecode(path), list(in_folder)
        named = [(os.fsdecode(row["name"]), Capture(*row[: len(Capture._fields)])) for row in folder_rows]
        named = [(name, capture) for (name, _), capture in zip(named, settle_dates(named), strict=True)]
        for members in group_shots(named):
            files.append([folder_rows[member] for member in members])
            shots.append(Shot(folder, *named[members[0]], bool(files[-1][0]["video"])))
    return files, shots


def _find(shop: Workshop, scope: bytes, files: list[Files], shots: list[Shot]) -> list[Group]:
    class Seen:
        def embeddings(self, members: Sequence[int]) -> Floats:
            return unit(self.raw(members))

        def raw(self, members: Sequence[int]) -> Floats:
            wanted = [files[member][0] for member in members]
            vectors = embed_files(shop, wanted)
            if not vectors:
                return np.zeros((len(wanted), 768), np.float32)
            blank = bytes(len(next(iter(vectors.values()))))
            return from_blobs([vectors.get(file["fingerprint"], blank) for file in wanted])

        def texts(self, texts: Sequence[str]) -> Floats | None:
            space = shop.models.network.space
            return space.embed_texts(texts) if isinstance(space, TextSpace) else None

        def events(self, sets: Sequence[Sequence[int]]) -> list[tuple[str | None, float]]:
            self.raw([member for members in sets for member in members])
            recogniser = _untaught(shop.models.network)
            rows = (each[each.any(axis=1)] for each in map(self.raw, sets))
            verdicts = (recogniser.judge(Evidence(each, np.full(len(each), np.nan), len(each))) for each in rows)
            return [(verdict.event, verdict.confidence) for verdict in verdicts]

    located = shop.index.execute("SELECT taken, NULL, latitude, longitude FROM files WHERE latitude IS NOT NULL")
    homes = find_homes(visits_of(Capture(*row) for row in located))
    # Looking at a photo can show it to be unreadable, and then it must not be grouped.
    problems = "SELECT count(files.problem) FROM folders CROSS JOIN files ON folder_id = folders.id WHERE scope = ?"
    known_problems = shop.index.value(problems, scope)
    groups = find_albums(os.fsdecode(scope), shots, Seen(), homes) if shots else []
    if shop.index.value(problems, scope) != known_problems:
        files[:], shots[:] = _shots_in(shop.index, scope)
        return _find(shop, scope, files, shots)
    return groups


@cache
def _untaught(network: Network) -> Recogniser:
    return Recogniser(load_catalogue(), network.space)


def _former_ids(index: Index, files: list[Files], folders: list[int]) -> list[str | None]:
    """Each shot's former album, unless that album lives on in other folders."""
    former = [next(filter(None, (file["album_id"] for file in shot)), None) for shot in files]
    here = set(folders)
    elsewhere = {
        album_id
        for album_id in set(former) - {None}
        for folder_id in index.column("SELECT folder_id FROM album_folders WHERE album_id = ?", album_id)
        if folder_id not in here
        and index.row("SELECT 1 FROM files WHERE album_id = ? AND +folder_id = ?", album_id, folder_id)
    }
    return [None if album_id in elsewhere else album_id for album_id in former]


def _store(index: Index, album_id: str | None, group: Group, files: list[Files], shots: list[Shot]) -> str | None:
    """Returns the album's id if it is new or has changed."""
    members = [
        (file, position, rank == 0 and not file["video"])
        for position, member in enumerate(group.members)
        for rank, file in enumerate(files[member])
    ]
    photos = [shots[member] for member in group.members if not shots[member].video]
    if not photos:
        index.executemany("UPDATE files SET album_id = NULL WHERE id = ?", [[file["id"]] for file, _, _ in members])
        return None
    state = digest(group.stray, [(file["id"], file["fingerprint"], file[:4], primary) for file, _, primary in members])
    known = index.row("SELECT members, photos FROM albums WHERE id = ?", album_id)
    if known and known["members"] == state:
        return None
    album_id = album_id or _new_id(index, photos[0])
    extent = extent_of([photo.capture for photo in photos])
    folders = sorted({shots[member].folder for member in group.members})
    columns = {
        "members": state,
        "folder_uris": "\n".join(map(uri_of, folders)),
        "folder_name": readable(_name_of(folders)),
        "photos": len(photos),
        "stray": group.stray or group.mixed,
        "start": as_text(extent.start),
        "end": as_text(extent.end),
        "sort_key": f"{as_text(extent.start)}/{album_id}",
        "latitude": extent.latitude,
        "distance_km": extent.distance_km,
        "touched": time.time(),
        "revision": index.next_revision(),
    }
    if known:
        index.update("albums", album_id, **columns, judged=None, unwritten=1, keywords_read=0, cover_id=None)
        index.execute("UPDATE albums SET analysed = min(analysed, photos) WHERE id = ?", [album_id])
        if not known["photos"] / 2 < len(photos) < known["photos"] * 2:  # its former verdict deserves no loyalty
            index.update("albums", album_id, judged_by=None)
    else:
        index.insert("albums", id=album_id, **columns)
    index.executemany(
        "UPDATE files SET album_id = ?, position = ?, is_primary = ? WHERE id = ?",
        [
            (album_id, position, primary, file["id"])
            for file, position, primary in members
            if (file["album_id"], file["position"], file["is_primary"]) != (album_id, position, primary)
        ],
    )
    index.execute("DELETE FROM album_folders WHERE album_id = ?", [album_id])
    index.executemany(
        "INSERT INTO album_folders VALUES (?, ?)", {(file["folder_id"], album_id) for file, _, _ in members}
    )
    return album_id


def _name_of(folders: list[str]) -> str:
    return telling_name(scope_of(os.path.commonpath(folders))) if len({*map(scope_of, folders)}) == 1 else ""


def _new_id(index: Index, first: Shot) -> str:
    """Made from the first photo's path, so that a rebuilt index gives most albums their former ids."""
    album_id = digest(first.folder, first.name).hex()[:12]
    while index.row("SELECT 1 FROM albums WHERE id = ?", album_id):
        album_id = digest(album_id).hex()[:12]
    return album_id


def _release(index: Index, ungrouped: Iterable[sqlite3.Row], folders: list[int]) -> None:
    """Take unreadable files and lone videos out of their albums, and mark the folders as done."""
    clear = "UPDATE files SET album_id = NULL, is_primary = 0 WHERE"
    index.executemany(f"{clear} id = ?", [[file["id"]] for file in ungrouped if file["album_id"]])
    for folder_id in folders:
        index.execute(f"{clear} folder_id = ? AND problem IS NOT NULL", [folder_id])
        index.execute(
            "DELETE FROM folders WHERE id = ?1 AND problem IS NULL "
            "AND NOT EXISTS (SELECT 1 FROM files WHERE folder_id = ?1)",
            [folder_id],
        )
        index.execute("UPDATE folders SET regroup = 0 WHERE id = ? AND regroup", [folder_id])


def _remove_empty_albums(index: Index) -> None:
    with index.transaction():
        for album_id in index.column(
            "SELECT id FROM albums WHERE NOT EXISTS (SELECT 1 FROM files WHERE album_id = albums.id)"
        ):
            index.execute("DELETE FROM albums WHERE id = ?", [album_id])
            index.insert("removed_albums", revision=index.next_revision(), id=album_id)
