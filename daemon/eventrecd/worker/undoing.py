"""Removes our tags. It goes by the sidecars on disk, so it works whatever the index knows."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from eventrec.batches import batched
from eventrec.photos.walk import Exclusions, Listing, list_folder, walk
from eventrec.processes import Failure, ProcessPool
from eventrec.xmp.naming import Plan
from eventrecd.jobs import Done, Undo
from eventrecd.lookups import Problem, albums_at, by_folder, folders_and_files
from eventrecd.store.index import Index
from eventrecd.store.undone import UndonePhotos, add_undone
from eventrecd.worker.file_tasks import Reading, edit_sidecars, read_file
from eventrecd.worker.readings import FILES_PER_COMMIT, plans_for, with_edit
from eventrecd.worker.tracker import Tracker

READ_ONLY = "The folder is read-only. Allow writing to it and run again."


class Undoer:
    def __init__(self, index: Index, pool: ProcessPool, tracker: Tracker, *, naming: str, data: Path) -> None:
        self._index, self._pool, self._tracker, self._naming, self._data = index, pool, tracker, naming, data
        self._problems: list[Problem] = []

    def undo(self, job: Undo) -> Done:
        index = self._index
        self._tracker.begin("Removing tags")
        targets = list(self._targets(job.paths))
        self._remember(job, [path for path, _ in targets])
        try:
            self._untag(targets)
        finally:  # last, since a host's plugin then rewrites the same sidecars
            with index.transaction():
                for album_id in index.albums.ids(albums_at(index, job.paths)):
                    index.albums.note_reconciled(album_id, None, deferred=False)
                    index.albums.announce(album_id)
        return Done(self._tracker.files_changed, by_folder(self._problems))

    def _remember(self, job: Undo, tagged: list[str]) -> None:
        """Note the photos themselves, so that they stay untagged when they move. The index may not know them all."""
        index = self._index
        folders, files = folders_and_files(index, job.paths)
        pictures = [*index.files.pictures_under(folders), *filter(None, (file.fingerprint for file in files))]
        known = {folder.path for folder in index.folders.under(folders)} | {file.folder for file in files}
        unknown = (path for path in tagged if os.path.dirname(path) not in known)
        readings = self._pool.map(read_file, unknown, lambda path: (path, Plan()), check=self._tracker.check, batch=32)
        pictures += [reading.fingerprint for _, reading in readings if isinstance(reading, Reading)]
        places = sorted({os.path.dirname(path) if os.path.isfile(path) else path for path in job.paths})
        add_undone(self._data, [UndonePhotos(job.order, places, [picture.hex() for picture in pictures])])
        with index.transaction():
            index.files.note_undo(folders, [file.id for file in files])

    def _untag(self, targets: list[tuple[str, Plan]]) -> None:
        index, tracker = self._index, self._tracker
        results = self._pool.map(edit_sidecars, targets, lambda target: (*target, None), check=tracker.check, batch=16)
        for part in batched(results, FILES_PER_COMMIT):
            with index.transaction():
                for (path, _), result in part:
                    if isinstance(result, Failure):
                        result = result if os.access(os.path.dirname(path), os.W_OK) else Failure(READ_ONLY)
                        self._problems.append(Problem(path, result.reason))
                    else:
                        tracker.files_changed += result.changed
                    if file := index.files.at(path):
                        index.files.save(file, with_edit(index, file, None, result))
            tracker.advance(len(part))

    def _targets(self, paths: Sequence[str]) -> Iterator[tuple[str, Plan]]:
        """The user's exclusions do not apply here: a file may have been tagged before it was excluded."""
        named = defaultdict(list)
        for path in paths:
            if os.path.isfile(path):
                named[os.path.dirname(path)].append(os.path.basename(path))
            else:
                yield from self._targets_below(path)
        for folder, names in named.items():
            plans = plans_for(list_folder(folder, Exclusions()), self._naming)
            for name in names:
                path = os.path.join(folder, name)
                if name in plans:
                    yield path, plans[name]
                else:
                    self._problems.append(Problem(path, "This is not a photo or video. Name the photo, or its folder."))

    def _targets_below(self, top: str) -> Iterator[tuple[str, Plan]]:
        for listing in walk(top, Exclusions()):
            self._tracker.check()
            if listing.error:
                self._problems.append(Problem(listing.folder, listing.error))
            plans = plans_for(listing, self._naming) if listing.sidecars else {}
            plans = {name.rpartition(".")[0]: Plan((name,)) for name in _unclaimed(listing, plans)} | plans
            yield from ((os.path.join(listing.folder, name), plan) for name, plan in plans.items() if plan.existing)


def orphans_in(listing: Listing, naming: str) -> list[str]:
    """The names of the sidecars whose photos have gone."""
    return _unclaimed(listing, plans_for(listing, naming)) if listing.sidecars else []


def _unclaimed(listing: Listing, plans: dict[str, Plan]) -> list[str]:
    claimed = {name for plan in plans.values() for name in plan.existing}
    return [entry.name for entry in listing.sidecars if entry.name not in claimed]
