"""The worker process: one thread for the job, one for the queries beside it, and one that listens to the daemon."""

import faulthandler
import fcntl
import logging
import os
import signal
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from eventrec.errors import EventrecError
from eventrec.home import Home
from eventrec.progress import Progress
from eventrec.uris import readable
from eventrecd import jobs
from eventrecd.children import connection_to_parent
from eventrecd.store.answers import Answers
from eventrecd.store.index import Index, is_damage
from eventrecd.worker import pipeline, queries, undoing
from eventrecd.worker.lanes import HANG_SECONDS, Lanes
from eventrecd.worker.models import Models
from eventrecd.worker.search import Searcher
from eventrecd.worker.workshop import Workshop

log = logging.getLogger("eventrecd.worker")
NICENESS = 19
SECONDS_BETWEEN_REPORTS = 0.2


class Worker:
    def __init__(self, home: Home, lock: int) -> None:
        self._daemon = connection_to_parent()
        self._sending = threading.Lock()
        self._first: jobs.Start = self._daemon.recv()
        settings = self._first.conditions.settings
        self._lanes = Lanes(settings.thread_count, keep_open=[lock])
        self._models = Models(settings, lambda progress: self._report(progress, may_give_way=False))
        self._answers = Answers(home.data)
        self._home = home
        self._halts: dict[int, jobs.Halt] = {}
        self._files_changed: dict[int, int] = {}  # by a job before it gave way
        self._thread = threading.local()
        self._handlers: dict[type, Callable[[Workshop, Any], Any]] = {
            jobs.Tag: pipeline.tag,
            jobs.Scan: pipeline.scan,
            jobs.Apply: pipeline.apply,
            jobs.Backlog: pipeline.backlog,
            jobs.Undo: undoing.undo,
            jobs.Recognise: queries.recognise,
            jobs.Explain: queries.explain,
            jobs.Questions: queries.questions,
            jobs.Search: Searcher().search,
        }

    def listen(self) -> None:
        threading.Thread(target=self._guard_against_hangs, daemon=True).start()
        for_jobs, for_queries = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        message: jobs.Start | jobs.Halt = self._first
        while True:
            if isinstance(message, jobs.Halt):
                self._halts[message.ticket] = message
            else:
                self._halts.pop(message.ticket, None)
                (for_queries if message.priority is jobs.Priority.QUERY else for_jobs).submit(self._run, message)
            message = self._daemon.recv()

    def _guard_against_hangs(self) -> None:
        """Keeps putting off an exit that needs no Python to happen, so it also ends a deadlock that holds the GIL."""
        while True:
            faulthandler.dump_traceback_later(max(HANG_SECONDS - self._lanes.longest_then(), 0.01), exit=True)
            time.sleep(HANG_SECONDS / 10)

    def _run(self, start: jobs.Start) -> None:
        thread = self._thread
        thread.ticket, thread.reported = start.ticket, (0.0, "")
        try:
            if not hasattr(thread, "index"):
                thread.index = Index(self._home.index_file, writer=start.priority is not jobs.Priority.QUERY)
            shop = Workshop(thread.index, self._lanes, self._models, self._answers, start.conditions, self._report)
            shop.files_changed = self._files_changed.pop(start.ticket, 0)
            ended = jobs.Ended(start.ticket, self._handlers[type(start.job)](shop, start.job))
        except jobs.Halted as halted:
            self._files_changed[start.ticket] = shop.files_changed
            ended = jobs.Ended(start.ticket, error=halted)
        except Exception as error:
            ended = jobs.Ended(start.ticket, error=self._explained(error))
        self._send(ended)

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, EventrecError):
            return error
        log.exception("The job failed")
        if is_damage(error):
            return jobs.IndexDamaged(str(error))
        if isinstance(error, sqlite3.OperationalError):
            return EventrecError(
                f"Cannot use {self._home.index_file}: {error}. Check its disk's free space and run again."
            )
        return EventrecError(readable(f"eventrec failed ({error!r}). Please report this, with {self._home.log}."))

    def _report(self, progress: Progress, *, may_give_way: bool = True) -> None:
        """Giving way in the middle of a download would throw it away, only for the next job to start it again."""
        thread = self._thread
        halt = self._halts.get(thread.ticket)
        if halt and (halt.for_good or may_give_way):
            raise jobs.Halted
        last_time, last_stage = thread.reported
        if progress.stage != last_stage or time.monotonic() - last_time > SECONDS_BETWEEN_REPORTS:
            thread.reported = time.monotonic(), progress.stage
            self._send(jobs.Advanced(thread.ticket, progress))

    def _send(self, message: jobs.Advanced | jobs.Ended) -> None:
        with self._sending:
            self._daemon.send(message)


def main() -> None:
    logging.basicConfig(format="%(message)s")  # the daemon adds the time, and keeps the log
    os.nice(NICENESS)
    with suppress(OSError):  # Linux weighs a process's niceness only within its session, and the session's apart
        Path("/proc/self/autogroup").write_text(str(NICENESS))
    home = Home(Path(sys.argv[2]), Path(sys.argv[3]))
    # The sandboxes inherit the lock, so nothing of a killed daemon's is still writing when the next worker starts.
    lock = os.open(home.data / "worker.lock", os.O_WRONLY | os.O_CREAT, 0o600)
    fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        Worker(home, lock).listen()
    except (EOFError, ConnectionError):
        os.killpg(0, signal.SIGKILL)  # the daemon has gone; every stage is safe to cut short


if __name__ == "__main__":
    main()
