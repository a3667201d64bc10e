"""Runs work on files in parallel.

A lane is a thread with a sandbox process. It waits while its sandbox decodes and then runs the network itself, so
decoding overlaps with inference across lanes, and the number of lanes caps both together.
"""

import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from eventrecd.children import Failure, spawn

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = tuple[Any, ...]

HANG_SECONDS = 120
"""Far above the slowest honest case, a 200-megapixel HEIC on a busy machine."""
CRASHED = "The decoder crashed on this file. It is probably damaged; it will be tried again when it changes."
HUNG = "The decoder hung on this file. It is probably damaged; it will be tried again when it changes."


class Lanes:
    def __init__(self, count: int, keep_open: Sequence[int] = (), hang_seconds: float = HANG_SECONDS) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="lane")
        self._local = threading.local()
        self._in_then: dict[int, float] = {}
        self._keep_open, self._hang_seconds = keep_open, hang_seconds

    def map(
        self,
        function: Callable[..., Result],
        items: Iterable[Item],
        arguments: Callable[[Item], Arguments],
        *,
        check: Callable[[], None],
        batch: int = 1,
        then: Callable[[list[Result | Failure]], Sequence[Any]] = lambda results: results,
    ) -> Iterator[tuple[Item, Any]]:
        """Each item with `function(*arguments(item))`, in order. A function that fails gives a Failure.

        `function` runs in a sandbox; `then` turns a batch's results into others, in the lane.
        `check` is called while waiting, and may raise.
        """

        def run(part: list[Item]) -> list[tuple[Item, Any]]:
            results = self._call(function, [arguments(item) for item in part])
            self._in_then[threading.get_ident()] = time.monotonic()
            try:
                return list(zip(part, then(results), strict=True))
            finally:
                del self._in_then[threading.get_ident()]

        remaining = iter(items)
        parts = iter(lambda: list(islice(remaining, batch)), [])
        running: deque[Future[list[tuple[Item, Any]]]] = deque()
        try:
            while True:
                running.extend(self._pool.submit(run, part) for part in islice(parts, 4 * self.count - len(running)))
                if not running:
                    return
                check()
                if wait([running[0]], timeout=0.1).done:
                    yield from running.popleft().result()
        finally:
            # The next job must not find a sidecar being written behind its back.
            wait([future for future in running if not future.cancel()])

    def longest_then(self) -> float:
        """Seconds for which a lane has been inside `then`, where no sandbox guards against a hang."""
        return time.monotonic() - min(list(self._in_then.values()), default=time.monotonic())

    def _call(self, function: Callable[..., Any], items: list[Arguments]) -> list[Any]:
        outcome = self._exchange(function, items)
        if not isinstance(outcome, Failure):
            return outcome
        if len(items) > 1:
            return [result for item in items for result in self._call(function, [item])]
        if outcome.reason == CRASHED:  # the sandbox may have been killed from outside, so the file gets another chance
            outcome = self._exchange(function, items)
        return [outcome] if isinstance(outcome, Failure) else outcome

    def _exchange(self, function: Callable[..., Any], items: list[Arguments]) -> list[Any] | Failure:
        if not hasattr(self._local, "sandbox"):
            self._local.sandbox = spawn("eventrecd.worker.sandbox", keep_open=self._keep_open)
        process: subprocess.Popen[bytes]
        connection: Connection[Any, Any]
        process, connection = self._local.sandbox
        try:
            connection.send((function, items))
            if connection.poll(self._hang_seconds):
                results: list[Any] = connection.recv()
                return results
            reason = HUNG
        except (EOFError, OSError):
            reason = CRASHED
        del self._local.sandbox
        connection.close()
        process.kill()
        return Failure(reason)
