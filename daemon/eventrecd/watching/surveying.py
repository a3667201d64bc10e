"""Finds out what has changed under a watched root. Runs in a thread, since a disk can take long to answer."""

import os
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from eventrec.photos.walk import Exclusions
from eventrecd.store.changes import has_settled, is_online, survey
from eventrecd.store.choices import is_within
from eventrecd.store.index import Index


@dataclass
class Findings:
    online: bool
    changed: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    unsettled: list[str] = field(default_factory=list)


def look_at(
    index_path: Path, root: str, tops: Iterable[str], exclusions: Exclusions, settle_seconds: float
) -> Findings:
    with closing(Index(index_path)) as index:
        if not is_online(index, root, exclusions):
            return Findings(online=False)
        findings, last = Findings(online=True), None
        for top in sorted(tops, key=lambda path: path.split("/")):
            if (last and is_within(top, last)) or _is_excluded(top, root, exclusions):
                continue
            last = top
            for listing, changed in survey(index, top, exclusions):
                if not changed:
                    continue
                if not (listing.media or listing.error):
                    findings.gone.append(listing.folder)
                else:
                    (findings.changed if has_settled(listing, settle_seconds) else findings.unsettled).append(
                        listing.folder
                    )
        # A drive that went away during the walk has lost nothing.
        return findings if not findings.gone or is_online(index, root, exclusions) else Findings(online=False)


def identity_of(root: str) -> tuple[int, int] | None:
    """Changes when the folder is replaced or a drive is mounted on it, neither of which sends an event."""
    with suppress(OSError):
        status = os.stat(root)
        return status.st_dev, status.st_ino
    return None


def _is_excluded(folder: str, root: str, exclusions: Exclusions) -> bool:
    below_root = [str(path) for path in (Path(folder), *Path(folder).parents) if len(str(path)) > len(root)]
    return not is_within(folder, root) or any(map(exclusions.excludes, below_root))
