"""The jobs that write, each a short route through the stages."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from eventrec.photos.kinds import kind_of
from eventrec.photos.walk import Listing
from eventrecd.jobs import Apply, Backlog, Done, Scan, Tag
from eventrecd.store.changes import current_listing, has_changed, has_settled, is_online, survey
from eventrecd.store.index import Condition, Erased, albums_under, file_path, folders_under
from eventrecd.store.lookups import FILES, Problem, albums_at, by_folder, file_at, problems_at
from eventrecd.worker.batches import batched
from eventrecd.worker.grouping import regroup
from eventrecd.worker.judging import Judge, Looking
from eventrecd.worker.labels import apply_labels
from eventrecd.worker.lanes import HUNG
from eventrecd.worker.syncing import forget_departed, sync_folders
from eventrecd.worker.workshop import Workshop
from eventrecd.worker.writing import Writer

RECOGNISING = "Recognising albums"
ALBUMS_A_WRITE = 50


def tag(shop: Workshop, job: Tag) -> Done:
    index = shop.index
    offline = [path for path in job.paths if _is_offline(shop, path)]
    job = job._replace(paths=tuple(path for path in job.paths if path not in offline))
    _retry_unopened_files(shop, job.paths)
    sync_folders(shop, _changed_listings(shop, job.paths))
    _organise(shop)
    writer = Writer(shop)
    files = {path: file_at(index, path) for path in job.paths if os.path.isfile(path)}
    below = folders_under(set(job.paths) - files.keys())
    folder_ids = set(index.column(below.sql, *below.values))
    whole_albums = {file["album_id"] for file in files.values() if file}

    def write(album_ids: list[str]) -> None:
        if not job.dry_run:
            _allow(shop, album_ids, job, folder_ids, whole_albums)
            writer.write(album_ids)

    looking = Looking.ALL if job.complete else Looking.UNTIL_SETTLED
    judge = _recognise(shop, lambda: albums_at(index, job.paths), looking, write, job.method, job.dry_run)
    if not job.dry_run:
        writer.finish()
    albums = {album_id: judge.unstored.get(album_id, {}) for album_id in _albums(shop, albums_at(index, job.paths))}
    problems = [Problem(path, _why_not_indexed(path)) for path, file in files.items() if file is None]
    problems += [Problem(path, "This watched folder is suddenly empty. Mount its drive.") for path in offline]
    return Done(shop.files_changed, problems + problems_at(index, job.paths), albums)


def scan(shop: Workshop, job: Scan) -> list[str]:
    """Returns the folders to look at again: while the job waited, a copy into one may have begun, or one come back."""
    unsettled = list(filter(os.path.isdir, job.gone))

    def listings() -> Iterator[Listing]:
        yield from (Listing(folder, [], []) for folder in job.gone)
        for folder in job.changed:
            listing = current_listing(folder, shop.exclusions)
            if not has_settled(listing, shop.settings.settle_seconds):
                unsettled.append(folder)
            elif has_changed(shop.index, listing):
                yield listing

    sync_folders(shop, listings())
    touched = _organise(shop)
    if job.judge:
        _recognise_and_write(shop, lambda: _among(touched), Looking.UNTIL_SETTLED)
    return unsettled


def apply(shop: Workshop, job: Apply) -> list[Problem]:
    index = shop.index
    if job.answered_album:  # an answer also brings back tags that were undone or erased
        with index.transaction():
            index.execute(
                "UPDATE files SET answered_at = ?, erased = 0 WHERE album_id = ?", [job.asked_at, job.answered_album]
            )
            index.update("albums", job.answered_album, unwritten=1)
    before = index.revision()
    if regrouped := _organise(shop):
        _recognise_and_write(shop, lambda: _among(regrouped), Looking.UNTIL_SETTLED)
    changed = _albums(shop, Condition("revision > ? OR id = ?", [before, job.answered_album]))
    _write(shop, changed)
    troubled = f"{FILES} WHERE album_id = ? AND sidecar_problem IS NOT NULL"
    files = [file for album_id in changed for file in index.rows(troubled, album_id)]
    return by_folder(Problem(file_path(file), file["sidecar_problem"]) for file in files)


def backlog(shop: Workshop, job: Backlog) -> None:
    index = shop.index
    _organise(shop)
    if job.retry_sidecars:
        index.execute(
            "UPDATE albums SET unwritten = 1 WHERE id IN (SELECT album_id FROM files WHERE sidecar_problem IS NOT NULL)"
        )
    _note_new_watches(shop)
    watched = albums_under(shop.conditions.online_roots)
    unjudged = Condition(f"(judged IS NULL OR NOT settled) AND {watched.sql}", watched.values)
    unfinished = Condition(f"analysed < photos AND {watched.sql}", watched.values)

    def outdated() -> Condition:
        return Condition("judged != ?", [Judge(shop).key])

    _recognise_and_write(shop, outdated, Looking.NONE)
    _recognise_and_write(shop, lambda: unjudged, Looking.UNTIL_SETTLED)
    _write(shop, _albums(shop, Condition("unwritten AND (judged IS NOT NULL OR label IS NOT NULL)")))
    index.set_mark("caught up", shop.conditions.key)
    _recognise_and_write(shop, lambda: unfinished, Looking.ALL, "Looking at the remaining photos")
    forget_departed(shop)


def _note_new_watches(shop: Workshop) -> None:
    """Watching a folder asks for tags there, also where there was only a dry run, or an undo."""
    last = float(shop.index.mark("watches") or 0)
    if new := {root: since for root, since in shop.conditions.choices.watched.items() if since > last}:
        below = albums_under(new)
        with shop.index.transaction():
            shop.index.execute(f"UPDATE albums SET unwritten = 1 WHERE {below.sql}", below.values)
            shop.index.set_mark("watches", repr(max(new.values())))


def _organise(shop: Workshop) -> set[str]:
    touched = regroup(shop)
    apply_labels(shop)
    return touched


def _recognise(
    shop: Workshop,
    wanted: Callable[[], Condition],
    looking: Looking,
    write: Callable[[list[str]], None],
    method: str | None = None,
    dry_run: bool = False,
    stage: str = RECOGNISING,
) -> Judge:
    """A photo that turns out to be unreadable changes its album, which is then grouped and judged again."""
    while True:
        judge, condition = Judge(shop, method), wanted()
        album_ids = _albums(shop, condition)
        if album_ids:
            shop.begin(
                stage, shop.index.value(f"SELECT sum(photos) FROM albums WHERE {condition.sql}", *condition.values)
            )
        for batch in judge.judge(album_ids, looking, dry_run=dry_run):
            write(batch)
        if not shop.index.row("SELECT 1 FROM folders WHERE regroup"):
            return judge
        _organise(shop)


def _recognise_and_write(
    shop: Workshop, wanted: Callable[[], Condition], looking: Looking, stage: str = RECOGNISING
) -> None:
    writer = Writer(shop)
    _recognise(shop, wanted, looking, writer.write, stage=stage)
    writer.finish()


def _write(shop: Workshop, album_ids: list[str]) -> None:
    if album_ids:
        writer = Writer(shop)
        shop.begin("Writing tags", len(album_ids))
        for batch in batched(album_ids, ALBUMS_A_WRITE):
            writer.write(batch)
            shop.advance(len(batch))
        writer.finish()


def _albums(shop: Workshop, condition: Condition) -> list[str]:
    """Those that changed last come first."""
    return shop.index.column(f"SELECT id FROM albums WHERE {condition.sql} ORDER BY touched DESC", *condition.values)


def _among(album_ids: Iterable[str]) -> Condition:
    return Condition("id IN (SELECT value FROM json_each(?))", [json.dumps(list(album_ids))])


def _is_offline(shop: Workshop, path: str) -> bool:
    return path in shop.conditions.choices.watched and not is_online(shop.index, path, shop.exclusions)


def _changed_listings(shop: Workshop, paths: Sequence[str]) -> Iterator[Listing]:
    """A photo stands for its album, which may need the rest of its folder."""
    tops = [path for path in paths if not os.path.isfile(path)]
    seen = set()
    for top in tops:
        for listing, changed in survey(shop.index, top, shop.exclusions):
            shop.check()
            if changed and listing.folder not in seen:
                yield listing
            seen.add(listing.folder)
    for folder in sorted({os.path.dirname(path) for path in set(paths).difference(tops)} - seen):
        if has_changed(shop.index, listing := current_listing(folder, shop.exclusions)):
            yield listing


def _retry_unopened_files(shop: Workshop, paths: Sequence[str]) -> None:
    """Files that gave not even a fingerprint are read again: a change of permissions shows in neither size nor time."""
    below = folders_under({os.path.dirname(path) if os.path.isfile(path) else path for path in paths})
    query = (
        f"SELECT id, folder_id FROM files WHERE problem != ? AND +fingerprint IS NULL AND folder_id IN ({below.sql})"
    )
    with shop.index.transaction():
        for file_id, folder_id in shop.index.rows(query, HUNG, *below.values):
            shop.index.update("files", file_id, size=-1)
            shop.index.update("folders", folder_id, digest=None)


def _allow(shop: Workshop, album_ids: list[str], job: Tag, folder_ids: set[int], whole_albums: set[str]) -> None:
    """Record that the user wants these albums tagged, as far as they lie in the job's folders."""
    index = shop.index
    last_undo = max(shop.conditions.choices.undone.values(), default=0)
    query = (
        "SELECT id, folder_id, erased FROM files WHERE album_id = ? "
        "AND (allowed_at <= max(undone_at, ?) OR erased = ? OR sidecar_problem IS NOT NULL)"
    )
    with index.transaction():
        for album_id in album_ids:
            allowed = [
                (job.asked_at, Erased.NO if erased == Erased.SIDECAR_DELETED else erased, file_id)
                for file_id, folder_id, erased in index.rows(query, album_id, last_undo, Erased.SIDECAR_DELETED)
                if folder_id in folder_ids or album_id in whole_albums
            ]
            if allowed:
                index.executemany("UPDATE files SET allowed_at = ?, erased = ? WHERE id = ?", allowed)
                index.update("albums", album_id, unwritten=1)


def _why_not_indexed(path: str) -> str:
    if kind_of(os.path.basename(path)) is None:
        return "This is not a photo or video that eventrec knows by its name. Name a photo, or a folder."
    return "This file is hidden, or excluded in the settings."
