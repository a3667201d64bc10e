"""Files → photos: brings the index into line with folder listings."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from eventrec.albums.scope import scope_of
from eventrec.photos.capture import Capture
from eventrec.photos.kinds import Kind, kind_of
from eventrec.photos.walk import Entry, Listing
from eventrec.uris import readable
from eventrec.xmp.naming import plan_sidecars
from eventrecd.children import Failure
from eventrecd.store.changes import current_listing, has_changed, listing_digest
from eventrecd.store.choices import is_within
from eventrecd.store.index import Erased, Index, digest
from eventrecd.worker.batches import batched, batched_by_weight
from eventrecd.worker.file_tasks import UNKNOWN_TAG, Reading, read_file
from eventrecd.worker.workshop import Workshop

FILES_A_ROUND = 4000
FILES_A_COMMIT = 500
_HISTORY = ("album_id", "allowed_at", "answered_at", "undone_at", "erased")
_GROUPED_BY = ("problem", "fingerprint", *Capture._fields)


class Unread(NamedTuple):
    """A file that is new, or has changed, or whose sidecars have."""

    folder: str
    entry: Entry
    sidecars: tuple[str, ...]
    sidecars_digest: bytes
    known: sqlite3.Row | None


class Difference(NamedTuple):
    unread: list[Unread]
    gone: list[sqlite3.Row]


def sync_folders(shop: Workshop, listings: Iterable[Listing]) -> None:
    shop.begin("Reading photos' dates")
    _sync(shop, listings)
    _sync(shop, _changed_origins(shop))
    _follow_moves(shop.index)


def sidecars_digest(sidecars: Iterable[tuple[str, int, int]]) -> bytes:
    states = sorted(map(tuple, sidecars))
    return digest(states) if states else b""


def compare(shop: Workshop, listing: Listing) -> Difference:
    if listing.error:
        return Difference([], [])
    rows = shop.index.rows(
        "SELECT * FROM files WHERE folder_id = (SELECT id FROM folders WHERE path = ?)", os.fsencode(listing.folder)
    )
    known = {os.fsdecode(row["name"]): row for row in rows}
    sidecars = {entry.name: entry for entry in listing.sidecars}
    names = [entry.name for entry in listing.media]
    plans = plan_sidecars(names, list(sidecars), shop.settings.sidecar_naming) if sidecars else {}
    unread = []
    for entry in listing.media:
        own = plans[entry.name].existing if plans else ()
        state = sidecars_digest(sidecars[name] for name in own)
        row = known.pop(entry.name, None)
        if row is None or (row["size"], row["mtime_ns"], row["sidecars"]) != (entry.size, entry.mtime_ns, state):
            unread.append(Unread(listing.folder, entry, own, state, row))
    return Difference(unread, list(known.values()))


def _sync(shop: Workshop, listings: Iterable[Listing]) -> None:
    index = shop.index
    for round_ in batched_by_weight(listings, lambda listing: len(listing.media) + 1, FILES_A_ROUND):
        differences = [compare(shop, listing) for listing in round_]
        if any(file.known is None for difference in differences for file in difference.unread):
            shop.models.warm_up()
        with index.transaction():
            folder_ids = {listing.folder: _folder_id(index, listing.folder) for listing in round_}
            for row in (row for difference in differences for row in difference.gone):
                _depart(index, row)
                index.execute("DELETE FROM files WHERE id = ?", [row["id"]])
        readings = shop.lanes.map(
            read_file,
            (file for difference in differences for file in difference.unread),
            lambda file: (os.path.join(file.folder, file.entry.name), file.sidecars),
            check=shop.check,
            batch=32,
        )
        for part in batched(readings, FILES_A_COMMIT):
            with index.transaction():
                for file, reading in part:
                    _store(index, folder_ids[file.folder], file, reading)
            shop.advance(len(part))
        with index.transaction():
            for listing in round_:
                index.update(
                    "folders", folder_ids[listing.folder], digest=listing_digest(listing), problem=listing.error
                )
                if listing_digest(listing) is None:  # grouping removes it, after the albums that were in it
                    index.update("folders", folder_ids[listing.folder], regroup=1)


def _folder_id(index: Index, folder: str) -> int:
    path = os.fsencode(folder)
    index.execute("INSERT OR IGNORE INTO folders (path, scope) VALUES (?, ?)", [path, os.fsencode(scope_of(folder))])
    return int(index.value("SELECT id FROM folders WHERE path = ?", path))


def _store(index: Index, folder_id: int, file: Unread, reading: Reading | Failure) -> None:
    columns: dict[str, Any] = {
        "size": file.entry.size,
        "mtime_ns": file.entry.mtime_ns,
        "sidecars": file.sidecars_digest,
    }
    if isinstance(reading, Failure):
        columns["problem"] = readable(reading.reason)
    else:
        columns |= reading.capture._asdict() | {
            "problem": None,
            "fingerprint": reading.fingerprint,
            "camera": readable(reading.capture.camera),
            "keywords": readable("\n".join(reading.keywords)),
            "written": reading.written,
            "erased": _erased(file, reading),
            "sidecar_problem": reading.sidecar_problem and readable(reading.sidecar_problem),
        }
    known = file.known
    if known is None:
        name = file.entry.name
        columns["due"] = columns.get("written")  # or a rebuilt index would have the hosts' plugins detach it
        index.insert("files", folder_id=folder_id, name=os.fsencode(name), video=kind_of(name) is Kind.VIDEO, **columns)
    else:
        if columns.get("fingerprint", known["fingerprint"]) != known["fingerprint"]:
            _depart(index, known)  # so that the former picture's embedding is forgotten in time
        index.update("files", known["id"], **columns)
        index.update("albums", known["album_id"], unwritten=1, keywords_read=0)
    if known is None or any(columns.get(column, known[column]) != known[column] for column in _GROUPED_BY):
        index.update("folders", folder_id, regroup=1)


def _erased(file: Unread, reading: Reading) -> Erased:
    known = file.known
    if reading.erased:
        return Erased.TAG_REMOVED
    if known is None or reading.written or reading.sidecar_problem:
        return Erased.NO
    if known["erased"] or (
        known["due"] and known["written"] not in (None, UNKNOWN_TAG)
    ):  # our record went along with the tag
        return Erased.TAG_REMOVED if file.sidecars else Erased.SIDECAR_DELETED
    return Erased.NO


def _depart(index: Index, row: sqlite3.Row) -> None:
    if row["fingerprint"]:
        kept = ("fingerprint", "name", *_HISTORY)
        index.insert("departed", **{column: row[column] for column in kept}, since=time.time())
    index.update("folders", row["folder_id"], regroup=1)


_ARRIVALS = "folders CROSS JOIN files new ON new.folder_id = folders.id AND folders.regroup AND +new.album_id IS NULL"


def _changed_origins(shop: Workshop) -> Iterator[Listing]:
    """Folders outside this scan from which its new files may have been moved."""
    origins = shop.index.column(
        f"SELECT DISTINCT origin.path FROM {_ARRIVALS} CROSS JOIN files old ON old.fingerprint = new.fingerprint "
        "CROSS JOIN folders origin ON origin.id = old.folder_id WHERE old.album_id IS NOT NULL AND NOT origin.regroup"
    )
    for folder in map(os.fsdecode, origins):
        if not any(is_within(folder, root) for root in shop.conditions.offline_roots):
            listing = current_listing(folder, shop.exclusions)
            if has_changed(shop.index, listing):
                yield listing


def _follow_moves(index: Index) -> None:
    """Give each new file the album and the history of a departed one with the same picture."""
    with index.transaction():
        moved = index.rows(
            f"SELECT new.id, new.fingerprint, new.name, new.written, new.erased FROM {_ARRIVALS} "
            "WHERE EXISTS (SELECT 1 FROM departed WHERE fingerprint = new.fingerprint)"
        )
        for file_id, fingerprint, name, written, erased in moved:
            origin = index.row(
                "SELECT rowid, * FROM departed WHERE fingerprint = ? ORDER BY name = ? DESC, since DESC",
                fingerprint,
                name,
            )
            if origin:
                history = {column: origin[column] for column in _HISTORY}
                index.update("files", file_id, **history | ({"erased": erased} if written or erased else {}))
                index.execute("DELETE FROM departed WHERE rowid = ?", [origin["rowid"]])


def forget_departed(shop: Workshop) -> None:
    index, before = shop.index, time.time() - shop.settings.forget_after_days * 86400
    with index.transaction():
        index.execute(
            "DELETE FROM embeddings WHERE fingerprint IN (SELECT fingerprint FROM departed WHERE since < :before) "
            "AND NOT EXISTS (SELECT 1 FROM files WHERE fingerprint = embeddings.fingerprint) AND NOT EXISTS "
            "(SELECT 1 FROM departed WHERE fingerprint = embeddings.fingerprint AND since >= :before)",
            {"before": before},
        )
        index.execute("DELETE FROM departed WHERE since < ?", [before])
        index.execute("DELETE FROM removed_albums WHERE revision < ?", [(time.time() - 86400) * 1e6])
