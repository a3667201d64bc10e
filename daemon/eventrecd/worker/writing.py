"""Verdicts → sidecars."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from eventrec.photos.walk import Exclusions, list_folder
from eventrec.uris import readable
from eventrec.xmp.naming import Plan, plan_sidecars
from eventrec.xmp.planning import Planner
from eventrec.xmp.tag import Tag
from eventrecd.children import Failure
from eventrecd.store.changes import listing_digest
from eventrecd.store.choices import latest_covering
from eventrecd.store.index import Erased, file_path
from eventrecd.store.lookups import FILES
from eventrecd.worker.batches import batched
from eventrecd.worker.file_tasks import UNKNOWN_TAG, Edited, edit_sidecars
from eventrecd.worker.syncing import FILES_A_COMMIT, compare, sidecars_digest
from eventrecd.worker.workshop import Workshop

READ_ONLY = "The folder is read-only. Allow writing to it and run again."
_SET_DUE = "UPDATE files SET due = ? WHERE id = ?"


class _Folder(NamedTuple):
    plans: dict[str, Plan]
    writable: bool


class Writer:
    """Writes where the user has asked for tags, by `tag`, `watch` or an answer, and has not undone them since."""

    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._planner = Planner(shop.settings.sidecar_naming)
        self._folder = lru_cache(maxsize=64)(self._read_folder)
        self._rules = lru_cache(maxsize=64)(self._read_rules)
        self._written_folders: set[bytes] = set()

    def write(self, album_ids: Sequence[str]) -> None:
        """Bring the sidecars of these albums into line with their tags."""
        index = self._shop.index
        albums = [
            index.row("SELECT id, tag, answer_id FROM albums WHERE id = ? AND unwritten", each) for each in album_ids
        ]
        edits, reachable, dues = [], [], {}
        with index.transaction():
            for album in filter(None, albums):
                files = index.rows(f"{FILES} WHERE album_id = ?", album["id"])
                needed, dues[album["id"]] = self._plan(files, album["tag"], bool(album["answer_id"]))
                edits += needed
                if all(os.path.isdir(folder) for folder in {file["path"] for file, _ in needed}):
                    reachable.append(album["id"])
        self._edit(edits)
        with index.transaction():
            # Only now: a host's plugin acts on these at once, and must not write a sidecar while we do.
            for album_id, changed in dues.items():
                index.executemany(_SET_DUE, changed)
                if changed:
                    index.update("albums", album_id, revision=index.next_revision())
            index.executemany(
                "UPDATE albums SET unwritten = 0, erased = (SELECT count(*) FROM files WHERE album_id = albums.id "
                "AND erased AND due IS NOT NULL) WHERE id = ?",
                [[album_id] for album_id in reachable],
            )

    def finish(self) -> None:
        """Untag the videos that have left their albums, and record our own writes so that they cause no scan."""
        index = self._shop.index
        lone_videos = index.rows(f"{FILES} WHERE album_id IS NULL AND video AND written IS NOT NULL")
        with index.transaction():
            edits, changed = self._plan(lone_videos, None, is_answered=True)
            index.executemany(_SET_DUE, changed)
        self._edit(edits)
        for path in self._written_folders:
            listing = list_folder(os.fsdecode(path), self._shop.exclusions)
            if not listing.error and not any(compare(self._shop, listing)):
                index.execute("UPDATE folders SET digest = ? WHERE path = ?", [listing_digest(listing), path])

    def _plan(
        self, files: list[sqlite3.Row], tag: str | None, is_answered: bool
    ) -> tuple[list[tuple[sqlite3.Row, str | None]], list[tuple[str | None, int]]]:
        """The files whose sidecars must change, with their tags; and the new values for _SET_DUE."""
        edits, changed = [], []
        for file in files:
            is_allowed = self._is_allowed(file, is_answered)
            due = tag if is_allowed else None
            if due != file["due"]:
                changed.append((due, file["id"]))
            # A tag that was due and is no longer allowed came with an answer that has been taken back.
            if (is_allowed or file["due"]) and due != file["written"] and not (file["erased"] and due):
                edits.append((file, due))
            elif due is None and file["sidecar_problem"] and not file["sidecars"]:
                self._shop.index.update("files", file["id"], sidecar_problem=None)
        return edits, changed

    def _is_allowed(self, file: sqlite3.Row, is_answered: bool) -> bool:
        """Whether the user's latest word on this file asks for tags."""
        watched_since, folder_undone_at = self._rules(file["path"])
        # A tag that is already there was asked for once, even if the index has been rebuilt since.
        long_ago = file["written"] is not None and not file["answered_at"]
        asked_at = max(file["allowed_at"], watched_since, file["answered_at"] if is_answered else 0, long_ago)
        undone = self._shop.conditions.choices.undone
        return bool(
            asked_at > max(file["undone_at"], folder_undone_at, undone.get(file_path(file), 0) if undone else 0)
        )

    def _read_rules(self, path: bytes) -> tuple[float, float]:
        choices, folder = self._shop.conditions.choices, os.fsdecode(path)
        return latest_covering(choices.watched, folder), latest_covering(choices.undone, folder)

    def _edit(self, edits: Iterable[tuple[sqlite3.Row, str | None]]) -> None:
        shop, planned, refused = self._shop, [], []
        for file, due in edits:
            folder, name = self._folder(file["path"]), os.fsdecode(file["name"])
            plan = folder.plans.get(name)
            if plan is None:  # it has gone, which the next scan will see
                continue
            if not folder.writable:
                refused.append((READ_ONLY, file["id"]))
            else:
                planned.append((file, plan, due))
                self._written_folders.add(file["path"])
        with shop.index.transaction():
            shop.index.executemany("UPDATE files SET sidecar_problem = ? WHERE id = ?", refused)
            # If we are killed now, the next scan must not take our own removal for another program's.
            removals = [(UNKNOWN_TAG, file["id"]) for file, _, due in planned if due is None]
            shop.index.executemany("UPDATE files SET written = ? WHERE id = ?", removals)
        results = shop.lanes.map(
            edit_sidecars,
            planned,
            lambda edit: (file_path(edit[0]), edit[1], _tag(edit[2])),
            check=shop.check,
            batch=16,
        )
        for part in batched(results, FILES_A_COMMIT):
            with shop.index.transaction():
                for (file, _, due), result in part:
                    record_edit(shop, file["id"], due, result)

    def _read_folder(self, path: bytes) -> _Folder:
        folder = os.fsdecode(path)
        return _Folder(self._planner.plans(folder), os.access(folder, os.W_OK))


def plans_in(folder: str, naming: str) -> dict[str, Plan]:
    """The user's exclusions do not apply here: an excluded file still owns its sidecar."""
    listing = list_folder(folder, Exclusions())
    return plan_sidecars([entry.name for entry in listing.media], [entry.name for entry in listing.sidecars], naming)


def record_edit(shop: Workshop, file_id: int | None, tag: str | None, result: Edited | Failure) -> None:
    if isinstance(result, Failure):
        columns: dict[str, object] = {"sidecar_problem": readable(result.reason)}
    else:
        shop.files_changed += result.changed
        columns = {
            "written": tag,
            "sidecars": sidecars_digest(result.sidecars),
            "sidecar_problem": None,
            "erased": Erased.NO,
        }
    if file_id is not None:
        shop.index.update("files", file_id, **columns)


def _tag(path: str | None) -> Tag | None:
    return None if path is None else Tag(*path.rsplit("|", 1))
