"""The calls that recognise photos and write or remove tags."""

import json
import os
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from eventrec.errors import InvalidInput
from eventrec.recognition.methods import DEFAULT_METHOD, METHODS
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd import jobs
from eventrecd.daemon import Daemon
from eventrecd.jobs import Priority
from eventrecd.service.calls import paths_in
from eventrecd.service.messages import album_message, candidate_messages, problem_message, progress_message
from eventrecd.service.running import Running
from eventrecd.store.choices import latest_covering
from eventrecd.store.lookups import Problem


async def tag(daemon: Daemon, request: pb.TagRequest) -> AsyncIterator[pb.TagResponse]:
    paths, problems = _existing(daemon, request.uris)
    job = jobs.Tag(paths, time.time(), request.dry_run, request.complete, _method(request.method))
    with Running(daemon, job) as running:
        async for progress in running:
            yield pb.TagResponse(progress=progress_message(progress))
    done = running.result()
    if paths and not job.dry_run:
        if (undone := _undone_outside(daemon, paths)) != daemon.choices.undone:
            daemon.choose(replace(daemon.choices, undone=undone))
        daemon.catch_up()  # keywords found here can teach something about other albums
    query = "SELECT * FROM albums WHERE id IN (SELECT value FROM json_each(?)) ORDER BY sort_key DESC"
    for album in daemon.index.rows(query, json.dumps(list(done.albums))):
        yield pb.TagResponse(album=album_message(daemon, dict(album) | done.albums[album["id"]]))
    for problem in problems + done.problems:
        yield pb.TagResponse(problem=problem_message(problem))
    yield pb.TagResponse(files_changed=done.files_changed)


async def undo(daemon: Daemon, request: pb.UndoRequest) -> AsyncIterator[pb.UndoResponse]:
    paths, problems = _existing(daemon, request.uris)
    job = jobs.Undo(paths, time.time())
    daemon.choose(replace(daemon.choices, undone=_undone_outside(daemon, paths) | dict.fromkeys(paths, job.asked_at)))
    with Running(daemon, job) as running:
        async for progress in running:
            yield pb.UndoResponse(progress=progress_message(progress))
    done = running.result()
    for problem in problems + done.problems:
        yield pb.UndoResponse(problem=problem_message(problem))
    yield pb.UndoResponse(files_changed=done.files_changed)


async def recognise(daemon: Daemon, request: pb.RecogniseRequest) -> pb.RecogniseResponse:
    job = jobs.Recognise(paths_in(daemon, request.uris), _method(request.method))
    verdict, problems = await daemon.run(job, Priority.QUICK)
    return pb.RecogniseResponse(
        event=verdict["guess"],
        confidence=verdict["confidence"],
        candidates=candidate_messages(daemon.catalogue, json.loads(verdict["candidates"])),
        analysed=verdict["analysed"],
        problems=map(problem_message, problems),
    )


def _existing(daemon: Daemon, uris: Sequence[str]) -> tuple[tuple[str, ...], list[Problem]]:
    """The paths that exist, and a problem for each that does not."""
    paths, problems = [], []
    for path in paths_in(daemon, uris):
        try:
            os.stat(path)
            paths.append(path)
        except OSError as error:
            problems.append(Problem(path, f"{error.strerror}. Check the path, and that its drive is mounted."))
    return tuple(paths), problems


def _undone_outside(daemon: Daemon, paths: Sequence[str]) -> dict[str, float]:
    tops = dict.fromkeys(paths, 1.0)
    return {path: at for path, at in daemon.choices.undone.items() if not latest_covering(tops, path)}


def _method(name: str) -> str:
    if name and name not in METHODS:
        raise InvalidInput(f"There is no method {name!r}. Choose one of: {', '.join(METHODS)}.")
    return name or DEFAULT_METHOD
