"""A job whose client watches it run."""

import asyncio
from collections.abc import AsyncIterator
from typing import Self

from eventrec.progress import Progress
from eventrecd.daemon import Daemon
from eventrecd.jobs import Done, Priority, Tag, Undo


class Running:
    """Iterate over it for the progress. Leaving the `with` block early cancels the job."""

    def __init__(self, daemon: Daemon, job: Tag | Undo) -> None:
        self._unread: dict[str, Progress] = {}  # only the latest of each stage, so a slow reader costs no memory
        self._changed = asyncio.Event()
        self._task = asyncio.create_task(daemon.run(job, Priority.CLIENT, self._report))
        self._task.add_done_callback(lambda _: self._changed.set())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._task.cancel()

    async def __aiter__(self) -> AsyncIterator[Progress]:
        while not self._task.done():
            await self._changed.wait()
            self._changed.clear()
            while self._unread:
                yield self._unread.pop(next(iter(self._unread)))

    def result(self) -> Done:
        done: Done = self._task.result()
        return done

    def _report(self, progress: Progress) -> None:
        self._unread[progress.stage] = progress
        self._changed.set()
