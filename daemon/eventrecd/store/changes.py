"""Compares the folders on disk with the index, without opening any file."""

import os
import time
from collections.abc import Iterator

from eventrec.photos.walk import Exclusions, Listing, list_folder, walk
from eventrecd.store.choices import is_within
from eventrecd.store.index import Index, digest, folders_under


def listing_digest(listing: Listing) -> bytes | None:
    """None for a folder that the index has no reason to know."""
    if not (listing.media or listing.error):
        return None
    return digest(listing.error, list(map(tuple, listing.media)), list(map(tuple, listing.sidecars)))


def survey(index: Index, top: str, exclusions: Exclusions) -> Iterator[tuple[Listing, bool]]:
    """Every folder at or below `top`, with whether it has changed. One that has gone is listed as empty."""
    below = folders_under([top])
    rows = index.rows(f"SELECT path, digest FROM folders WHERE id IN ({below.sql})", *below.values)
    unseen = {os.fsdecode(path): stored or b"" for path, stored in rows}
    unlisted = []
    for listing in walk(top, exclusions):
        if _has_gone(listing):
            continue
        if listing.error:
            unlisted.append(listing.folder)
        yield listing, unseen.pop(listing.folder, None) != listing_digest(listing)
    for folder in unseen:
        if not any(is_within(folder, closed) for closed in unlisted):
            yield Listing(folder, [], []), True


def current_listing(folder: str, exclusions: Exclusions) -> Listing:
    listing = list_folder(folder, exclusions)
    return Listing(folder, [], []) if _has_gone(listing) else listing


def has_changed(index: Index, listing: Listing) -> bool:
    row = index.row("SELECT digest FROM folders WHERE path = ?", os.fsencode(listing.folder))
    return (row and (row["digest"] or b"")) != listing_digest(listing)


def has_settled(listing: Listing, seconds: float) -> bool:
    """Whether nothing has been copied in for a while. A copy that keeps the files' times still changes the folder's."""
    times = [entry.mtime_ns / 1e9 for entry in listing.media]
    if times and os.path.exists(listing.folder):
        times.append(os.path.getmtime(listing.folder))
    now = time.time()
    return all(abs(now - changed) >= seconds for changed in times)


def is_online(index: Index, root: str, exclusions: Exclusions) -> bool:
    """An unmounted drive leaves an empty folder behind."""
    if not os.path.isdir(root):
        return False
    known = folders_under([root])
    return not index.row(f"{known.sql} LIMIT 1", *known.values) or any(
        listing.media for listing in walk(root, exclusions)
    )


def _has_gone(listing: Listing) -> bool:
    if not listing.error:
        return False
    try:
        os.scandir(listing.folder).close()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
