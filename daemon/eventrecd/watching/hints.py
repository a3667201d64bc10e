"""File events. They only say where to look."""

import os
import sys
from collections.abc import Callable, Mapping

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from eventrec.mounts import mount_table
from eventrec.paths import is_within, upwards
from eventrec.photos.kinds import is_sidecar, kind_of
from eventrec.photos.walk import Exclusions
from eventrec.watch_limit import RAISE_THE_LIMIT

# Listed, so that a kind of event that watchdog adds cannot surprise us, and so that reading a file is no event.
_KINDS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]
_SILENT_FILESYSTEMS = ("nfs", "cifs", "smb", "fuse.", "9p", "virtiofs", "vboxsf", "ceph", "afs", "davfs", "drvfs")
OVERFLOW = "So much changed at once that file events were lost."


class Hints(events.FileSystemEventHandler):
    """Calls back from watchdog's thread."""

    def __init__(
        self, root: str, exclusions: Exclusions, on_hint: Callable[[str, bool], None], on_trouble: Callable[[str], None]
    ) -> None:
        """`on_hint` gets a folder, and whether more than a sidecar changed. `on_trouble` gets a reason to poll."""
        self._exclusions, self._on_hint, self._on_trouble = exclusions, on_hint, on_trouble
        self._observer = _observer(exclusions, on_trouble)
        if filesystem := silent_filesystem(root, mount_table()):
            on_trouble(f"Changes that other machines make on a {filesystem} mount send no file events.")
        try:
            self._observer.schedule(self, root, recursive=True, event_filter=_KINDS)
            self._observer.start()
        except OSError as error:
            on_trouble(f"It cannot be watched: {error.strerror}. {RAISE_THE_LIMIT}")

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._on_trouble(OVERFLOW)
            return
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            folder, name = os.path.split(path)
            if self._exclusions.excludes(path):
                continue
            if event.is_directory:
                self._on_hint(path, True)
            elif is_sidecar(name) or kind_of(name) is not None:
                self._on_hint(folder, not is_sidecar(name))


def _observer(exclusions: Exclusions, on_trouble: Callable[[str], None]) -> BaseObserver:
    if sys.platform == "linux":
        from eventrecd.watching.inotify import pruning_observer

        return pruning_observer(exclusions, on_trouble)
    return Observer()


def silent_filesystem(root: str, mounts: Mapping[str, str]) -> str | None:
    """The type of a network filesystem that holds the root, or is mounted below it."""
    above = next((place for place in upwards(root) if place in mounts), None)
    concerned = (kind for place, kind in mounts.items() if place == above or is_within(place, root))
    return next((kind for kind in concerned if kind.startswith(_SILENT_FILESYSTEMS)), None)
