"""Finds the files to which the user's splits and joins apply."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from eventrec.uris import uri_of
from eventrecd.store.answers import JOIN, SPLIT, Answer
from eventrecd.store.index import Index
from eventrecd.worker.workshop import Workshop


class Correction(NamedTuple):
    file_ids: tuple[int, ...]
    """One at which an album starts, or two that share an album."""
    scopes: frozenset[bytes]


def corrections_in_force(shop: Workshop) -> list[Correction]:
    """From old to new. Marks for regrouping the folders of those that were not in force last time, or no longer are."""
    index, corrections, folders = shop.index, [], {}
    for answer in shop.answers:
        if answer.kind in (SPLIT, JOIN):
            sides = [answer.photos, answer.joined] if answer.kind == JOIN else [answer.photos]
            anchors = [anchor for side in sides if (anchor := _first_present(index, side, answer))]
            if len(anchors) == len(sides):
                file_ids = tuple(anchor["id"] for anchor in anchors)
                corrections.append(Correction(file_ids, frozenset(anchor["scope"] for anchor in anchors)))
                folders[f"{answer.id} {file_ids}"] = [anchor["folder_id"] for anchor in anchors]
    former = json.loads(index.mark("corrections") or "{}")
    if changed := former.keys() ^ folders.keys():
        with index.transaction():
            for folder_id in {folder_id for key in changed for folder_id in (former | folders)[key]}:
                index.update("folders", folder_id, regroup=1)
            index.set_mark("corrections", json.dumps(folders))
    return corrections


def scopes_linked_to(scope: bytes, corrections: Sequence[Correction]) -> set[bytes]:
    """A join can reach into another scope, and the two must then be grouped together."""
    linked = {scope}
    while more := {other for each in corrections if each.scopes & linked for other in each.scopes} - linked:
        linked |= more
    return linked


def _first_present(index: Index, fingerprints: Sequence[str], answer: Answer) -> sqlite3.Row | None:
    """Of several copies of a photo, the one where the answer was given."""
    for fingerprint in fingerprints:
        if copies := index.rows(
            "SELECT files.id, folder_id, path, scope FROM files JOIN folders ON folders.id = folder_id "
            "WHERE fingerprint = ? AND files.problem IS NULL ORDER BY files.id",
            bytes.fromhex(fingerprint),
        ):
            return max(copies, key=lambda copy: uri_of(copy["path"]) in answer.folder_uris)
    return None
