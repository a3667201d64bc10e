"""The calls on the daemon itself."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from dataclasses import replace

from eventrec import __version__
from eventrec.errors import InvalidInput, NotFound
from eventrec.progress import Progress
from eventrec.uris import path_of, readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrec.vision.prepared import read_manifest
from eventrecd.daemon import Daemon
from eventrecd.service.calls import FellBehind, path_in
from eventrecd.service.messages import album_by_id, progress_message
from eventrecd.store.choices import is_within

CHANGES_A_READ = 200
LONGEST_LAG_SECONDS = 3600
"""Removed albums are remembered for a day, so a follower within this misses none."""


def get_status(daemon: Daemon, _: object = None) -> pb.Status:
    index, settings, activity = daemon.index, daemon.settings, daemon.foreman.activity
    known = daemon.totals()
    manifest = read_manifest(settings.chosen_backbone, settings.precision)
    return pb.Status(
        pid=os.getpid(),
        worker_pid=daemon.foreman.worker_pid,
        version=__version__,
        pending=max(known.pending, int(daemon.has_work)),
        roots=[
            pb.Root(uri=uri_of(path), online=root.online, polling_reason=root.polling_reason)
            for path, root in sorted(daemon.roots.items())
        ],
        paused=daemon.choices.paused,
        activity=activity and progress_message(activity),
        photos=known.photos,
        embedded=known.embedded,
        albums=known.albums,
        answers=len(daemon.answer_ids),
        backbone=settings.backbone,
        runtime=manifest.description if manifest else "",
        tag_root=settings.tag_root,
        notices=map(readable, daemon.notices.values()),
        address=daemon.home.address,
        revision=index.revision(),
    )


def watch(daemon: Daemon, request: pb.RootRequest) -> pb.Status:
    """A folder inside a watched one needs no watch of its own, but watching it lifts an undo there."""
    path, choices = path_in(daemon, request.uri), daemon.choices
    if not os.path.isdir(path):
        raise NotFound(f"There is no folder {readable(path)}. Check the path, and that its drive is mounted.")
    watched = {root: since for root, since in choices.watched.items() if not is_within(root, path)}
    daemon.choose(replace(choices, watched=watched | {path: time.time()}))
    daemon.catch_up(retry_sidecars=True)
    return get_status(daemon)


def unwatch(daemon: Daemon, request: pb.RootRequest) -> pb.Status:
    watched = daemon.choices.watched
    path = plain if (plain := os.path.normpath(path_of(request.uri))) in watched else path_in(daemon, request.uri)
    if above := next((root for root in watched if root != path and is_within(path, root)), None):
        raise InvalidInput(f"{readable(path)} is watched as part of {readable(above)}. Exclude it in the settings.")
    if path not in watched:
        raise NotFound(f"{readable(path)} is not watched. `eventrec status` lists the folders that are.")
    daemon.choose(
        replace(daemon.choices, watched={root: at for root, at in watched.items() if not is_within(root, path)})
    )
    daemon.catch_up()
    return get_status(daemon)


def pause(daemon: Daemon, _: pb.StatusRequest) -> pb.Status:
    daemon.choose(replace(daemon.choices, paused=True))
    return get_status(daemon)


def resume(daemon: Daemon, _: pb.StatusRequest) -> pb.Status:
    daemon.choose(replace(daemon.choices, paused=False))
    return get_status(daemon)


def stop(daemon: Daemon, _: pb.StatusRequest) -> pb.Status:
    daemon.stopping.set()
    return get_status(daemon)


async def follow(daemon: Daemon, _: pb.FollowRequest) -> AsyncIterator[pb.Change]:
    """Changes are read from the index as the follower is ready for them, so a slow one costs no memory."""
    seen, changed = daemon.index.revision(), asyncio.Event()
    progress = daemon.foreman.activity or Progress("")

    def on_progress(latest: Progress) -> None:
        nonlocal progress
        progress = latest
        changed.set()

    daemon.followers.add(on_progress)
    try:
        while True:
            changed.clear()
            latest = progress
            while changes := daemon.index.rows(
                "SELECT revision, id FROM albums WHERE revision > ?1 UNION ALL "
                "SELECT revision, id FROM removed_albums WHERE revision > ?1 ORDER BY revision LIMIT ?2",
                seen,
                CHANGES_A_READ,
            ):
                if time.time() - changes[0]["revision"] / 1e6 > LONGEST_LAG_SECONDS:
                    raise FellBehind("The stream was read too slowly. Catch up with ListAlbums, then follow again.")
                for change in changes:
                    album = album_by_id(daemon, change["id"])
                    yield pb.Change(album=album) if album else pb.Change(removed_album_id=change["id"])
                seen = changes[-1]["revision"]
            yield pb.Change(progress=progress_message(latest))
            await changed.wait()
    finally:
        daemon.followers.discard(on_progress)
