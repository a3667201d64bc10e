"""Removes our tags. It goes by the sidecars on disk, so it works whatever the index knows."""

import os
from collections.abc import Iterator

from eventrec.photos.walk import Exclusions, Listing, walk
from eventrec.xmp.naming import Plan, plan_sidecars
from eventrecd.children import Failure
from eventrecd.jobs import Done, Undo
from eventrecd.store.index import folders_under
from eventrecd.store.lookups import Problem, albums_at, by_folder, file_at
from eventrecd.worker.batches import batched
from eventrecd.worker.file_tasks import edit_sidecars
from eventrecd.worker.syncing import FILES_A_COMMIT
from eventrecd.worker.workshop import Workshop
from eventrecd.worker.writing import READ_ONLY, plans_in, record_edit


def undo(shop: Workshop, job: Undo) -> Done:
    index, albums = shop.index, albums_at(shop.index, job.paths)
    shop.begin("Removing tags")
    _hold_back(shop, job)
    try:
        return _untag(shop, job)
    finally:  # last, since a host's plugin then rewrites the same sidecars
        with index.transaction():
            for album_id in index.column(f"SELECT id FROM albums WHERE {albums.sql}", *albums.values):
                index.update("albums", album_id, erased=0, revision=index.next_revision())


def _untag(shop: Workshop, job: Undo) -> Done:
    index = shop.index
    problems: list[Problem] = []
    targets = (target for path in job.paths for target in _targets(shop, path, problems))
    results = shop.lanes.map(edit_sidecars, targets, lambda target: (*target, None), check=shop.check, batch=16)
    for part in batched(results, FILES_A_COMMIT):
        with index.transaction():
            for (path, _), result in part:
                file = file_at(index, path)
                record_edit(shop, file["id"] if file else None, None, result)
                if isinstance(result, Failure):
                    problems.append(
                        Problem(path, result.reason if os.access(os.path.dirname(path), os.W_OK) else READ_ONLY)
                    )
        shop.advance(len(part))
    return Done(shop.files_changed, by_folder(problems), {})


def _hold_back(shop: Workshop, job: Undo) -> None:
    """Marks the files themselves, so that they stay untagged when they move."""
    index = shop.index
    below = folders_under(job.paths)
    hold = "UPDATE files SET undone_at = ?, due = NULL, erased = 0, sidecar_problem = NULL WHERE"
    with index.transaction():
        index.execute(f"{hold} folder_id IN ({below.sql})", [job.asked_at, *below.values])
        for file in filter(None, (file_at(index, path) for path in job.paths)):
            index.execute(f"{hold} id = ?", [job.asked_at, file["id"]])


def _targets(shop: Workshop, path: str, problems: list[Problem]) -> Iterator[tuple[str, Plan]]:
    naming = shop.settings.sidecar_naming
    if os.path.isfile(path):
        if plan := plans_in(os.path.dirname(path), naming).get(os.path.basename(path)):
            yield path, plan
        else:
            problems.append(Problem(path, "This is not a photo or video. Name the photo, or its folder."))
        return
    for listing in walk(path, Exclusions()):
        if listing.error:
            problems.append(Problem(listing.folder, listing.error))
        for name, plan in _plans_with_sidecars(listing, naming).items():
            yield os.path.join(listing.folder, name), plan


def _plans_with_sidecars(listing: Listing, naming: str) -> dict[str, Plan]:
    """Includes the sidecars whose photos have gone."""
    sidecars = [entry.name for entry in listing.sidecars]
    plans = plan_sidecars([entry.name for entry in listing.media], sidecars, naming) if sidecars else {}
    orphans = set(sidecars).difference(*(plan.existing for plan in plans.values()))
    plans = {name.rpartition(".")[0]: Plan((name,)) for name in sorted(orphans)} | plans
    return {name: plan for name, plan in plans.items() if plan.existing}
