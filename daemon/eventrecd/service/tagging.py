"""The calls that recognise photos and write or remove tags."""

import json
import os
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import replace

from eventrec.errors import InvalidInput
from eventrec.progress import Progress
from eventrec.recognition.methods import DEFAULT_METHOD, METHODS
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd import jobs
from eventrecd.daemon import Daemon
from eventrecd.jobs import Priority
from eventrecd.service.calls import paths_in, with_progress
from eventrecd.service.messages import album_message, candidate_messages, problem_message, progress_message
from eventrecd.store.choices import is_within
from eventrecd.store.lookups import Problem


async def tag(daemon: Daemon, request: pb.TagRequest) -> AsyncIterator[pb.TagResponse]:
    paths, problems = _existing(daemon, request.uris)
    job = jobs.Tag(paths, time.time(), request.dry_run, request.complete, _method(request.method))
    done = jobs.Done(0, [], {})
    if paths:
        async with aclosing(with_progress(lambda report: daemon.run(job, Priority.CLIENT, report))) as steps:
            async for step in steps:
                if isinstance(step, Progress):
                    yield pb.TagResponse(progress=progress_message(step))
                else:
                    done = step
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
    job, done = jobs.Undo(paths, time.time()), jobs.Done(0, [], {})
    if paths:
        undone = _undone_outside(daemon, paths) | dict.fromkeys(paths, job.asked_at)
        daemon.choose(replace(daemon.choices, undone=undone))
        async with aclosing(with_progress(lambda report: daemon.run(job, Priority.CLIENT, report))) as steps:
            async for step in steps:
                if isinstance(step, Progress):
                    yield pb.UndoResponse(progress=progress_message(step))
                else:
                    done = step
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
    return {path: at for path, at in daemon.choices.undone.items() if not any(is_within(path, top) for top in paths)}


def _method(name: str) -> str:
    if name and name not in METHODS:
        raise InvalidInput(f"There is no method {name!r}. Choose one of: {', '.join(METHODS)}.")
    return name or DEFAULT_METHOD
