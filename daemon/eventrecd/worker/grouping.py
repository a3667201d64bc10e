"""Files → albums, for the scopes in which something has changed."""

import os
import time
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from eventrec.albums.corrections import apply_corrections
from eventrec.albums.extent import extent_of
from eventrec.albums.grouping import find_albums
from eventrec.albums.identity import inherit_ids
from eventrec.albums.scope import scope_of, telling_name
from eventrec.albums.timeline import Group, Shot
from eventrec.arrays import Floats, unit
from eventrec.photos.shots import group_shots
from eventrec.uris import readable, uri_of
from eventrecd.digests import digest
from eventrecd.store.albums import AlbumRow, time_as_text
from eventrecd.store.files import FileRow
from eventrecd.store.index import Index
from eventrecd.worker.corrections import Correction, scopes_linked_to
from eventrecd.worker.embedding import Embedder, from_blobs
from eventrecd.worker.tracker import Tracker

ShotFiles = list[FileRow]
"""The files of one shot, the one that stands for it first."""


class Grouper:
    def __init__(self, index: Index, embedder: Embedder, tracker: Tracker) -> None:
        self._index, self._embedder, self._tracker = index, embedder, tracker

    def regroup(self, corrections: Sequence[Correction]) -> set[str]:
        """Returns the ids of the albums whose files have changed."""
        touched: set[str] = set()
        if scopes := self._index.folders.changed_scopes():
            self._tracker.begin("Finding albums", len(scopes))
            done: set[str] = set()
            for scope in scopes:
                if scope not in done:
                    linked = scopes_linked_to(scope, corrections)
                    touched |= self._regroup(linked, [each for each in corrections if each.scopes & linked])
                    done |= linked
                self._tracker.advance()
        with self._index.transaction():
            self._index.albums.remove_empty()
        return touched

    def _regroup(self, scopes: set[str], corrections: Sequence[Correction]) -> set[str]:
        index = self._index
        files: list[ShotFiles] = []
        shots: list[Shot] = []
        groups: list[Group] = []
        for scope in sorted(scopes):
            scope_files, scope_shots, found = self._find(scope)
            groups += [group._replace(members=[len(shots) + member for member in group.members]) for group in found]
            files += scope_files
            shots += scope_shots
        if corrections:
            shot_of = {file.id: number for number, shot in enumerate(files) for file in shot}
            anchors = [tuple(shot_of.get(file_id, -1) for file_id in each.file_ids) for each in corrections]
            groups = apply_corrections(groups, shots, anchors)
        with index.transaction():
            folders = {key: order for scope in scopes for key, order in index.folders.in_scope(scope).items()}
            previewed = max(folders.values(), default=0)
            ids = inherit_ids([group.members for group in groups], self._former_ids(files, list(folders)))
            touched = {self._store(*each, files, shots, previewed) for each in zip(ids, groups, strict=True)}
            grouped = {member for group in groups for member in group.members}
            self._release([file for number, shot in enumerate(files) if number not in grouped for file in shot])
            for folder_id in folders:
                index.files.ungroup_unusable(folder_id)
                index.folders.note_grouping(folder_id)
        return set(filter(None, touched))

    def _find(self, scope: str) -> tuple[list[ShotFiles], list[Shot], list[Group]]:
        files, shots = [], []
        for folder, in_folder in groupby(self._index.files.usable_in_scope(scope), lambda file: file.folder):
            rows = list(in_folder)
            named = [(row.name, row.capture) for row in rows]
            for members in group_shots(named):
                files.append([rows[member] for member in members])
                shots.append(Shot(folder, *named[members[0]], bool(files[-1][0].video)))
        unreadable = False

        def look(members: Sequence[int]) -> Floats:
            nonlocal unreadable
            wanted = [files[member][0].as_shot() for member in members]
            vectors = self._embedder.embed(wanted)
            failed = (self._index.files.get(shot.id) for shot in wanted if shot.fingerprint not in vectors)
            unreadable |= any(file and file.problem for file in failed)
            if not vectors:
                return np.zeros((len(wanted), 1), np.float32)
            blank = bytes(len(next(iter(vectors.values()))))
            return unit(from_blobs([vectors.get(shot.fingerprint, blank) for shot in wanted]))

        groups = find_albums(scope, shots, look) if shots else []
        # Looking at a photo can show it to be unreadable, and then it must not be grouped.
        return self._find(scope) if unreadable else (files, shots, groups)

    def _former_ids(self, files: list[ShotFiles], folder_ids: list[int]) -> list[str | None]:
        """Each shot's former album, unless that album lives on in other folders."""
        former = [next(filter(None, (file.album_id for file in shot)), None) for shot in files]
        elsewhere = {each for each in set(former) if each and self._index.albums.reaches_beyond(each, folder_ids)}
        return [None if album_id in elsewhere else album_id for album_id in former]

    def _store(
        self, album_id: str | None, group: Group, files: list[ShotFiles], shots: list[Shot], previewed: int
    ) -> str | None:
        """Returns the album's id if it is new or has changed."""
        index = self._index
        members = [
            (file, position, rank == 0 and not file.video)
            for position, member in enumerate(group.members)
            for rank, file in enumerate(files[member])
        ]
        photos = [shots[member] for member in group.members if not shots[member].video]
        if not photos:
            self._release([file for file, _, _ in members])
            return None
        state = digest(
            group.stray, [(file.id, file.fingerprint, file.capture[:4], first) for file, _, first in members]
        )
        known = index.albums.get(album_id)
        if known and known.members == state:
            return None
        album_id = album_id or self._new_id(photos[0])
        old, extent = known or AlbumRow(album_id), extent_of([photo.capture for photo in photos])
        folders = sorted({shots[member].folder for member in group.members})
        album = old._replace(
            members=state,
            folder_uris="\n".join(map(uri_of, folders)),
            folder_name=readable(_name_of(folders)),
            photos=len(photos),
            stray=group.stray,
            start=time_as_text(extent.start),
            end=time_as_text(extent.end),
            sort_key=f"{time_as_text(extent.start)}/{album_id}",
            latitude=extent.latitude,
            distance_km=extent.distance_km,
            touched=time.time(),
            previewed=max(previewed, old.previewed, min(file.previewed for file, _, _ in members)),
            judged=None,
            # The former verdict deserves no loyalty once the album has doubled or halved.
            judged_by=old.judged_by if old.photos / 2 < len(photos) < old.photos * 2 else None,
            analysed=min(old.analysed, len(photos)),
            cover_id=None,
            keywords_read=False,
            reconciled=None,
            revision=index.albums.next_revision(),
        )
        if known:
            index.albums.save(known, album)
        else:
            index.albums.add(album)
        index.files.place(
            (album_id, position, primary, file.id)
            for file, position, primary in members
            if (file.album_id, file.position, file.is_primary) != (album_id, position, primary)
        )
        index.albums.set_folders(album_id, (file.folder_id for file, _, _ in members))
        return album_id

    def _new_id(self, first: Shot) -> str:
        """Made from the first photo's path, so that a rebuilt index gives most albums their former ids."""
        album_id = digest(first.folder, first.name).hex()[:12]
        while self._index.albums.get(album_id):
            album_id = digest(album_id).hex()[:12]
        return album_id

    def _release(self, files: list[FileRow]) -> None:
        """Take lone videos out of their albums."""
        self._index.files.place((None, None, False, file.id) for file in files if file.album_id)


def _name_of(folders: list[str]) -> str:
    return telling_name(scope_of(os.path.commonpath(folders))) if len({*map(scope_of, folders)}) == 1 else ""
