"""The daemon's handle on a running worker."""

import asyncio
import logging
import os
import signal
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from eventrec.home import Home
from eventrec.processes import spawn
from eventrecd.jobs import Advanced, Ended, Halt, Start

log = logging.getLogger(__name__)
LOW_PRIORITY = 19


class WorkerProcess:
    """The worker and its process pool, as one process group."""

    def __init__(
        self, home: Home, on_message: Callable[[Advanced | Ended], None], on_death: Callable[[], None]
    ) -> None:
        self._process, self._connection = spawn(
            "eventrecd.worker.main",
            "main",
            *map(str, home),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._process.stdout is not None
        self.pid, self._output = self._process.pid, self._process.stdout
        self._on_message, self._on_death = on_message, on_death
        self._unfinished_line = b""
        self.has_low_priority = False
        self._sender = ThreadPoolExecutor(1)
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._connection.fileno(), self._receive)
        self._loop.add_reader(self._output.fileno(), self._log_output)

    def send(self, message: Start | Halt) -> None:
        # A worker that is still starting does not read yet, and a long message would then block the event loop.
        self._sender.submit(self._connection.send, message)

    def lower_priority(self) -> None:
        """For good: only an administrator may raise a priority."""
        self.has_low_priority = True
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, self.pid, LOW_PRIORITY)
            # Linux weighs a process's niceness only within its session, and the session's apart.
            Path(f"/proc/{self.pid}/autogroup").write_text(str(LOW_PRIORITY))

    def kill(self) -> None:
        self._loop.remove_reader(self._connection.fileno())
        self._loop.remove_reader(self._output.fileno())
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._sender.submit(self._reap)
        self._sender.shutdown(wait=False)

    def _reap(self) -> None:
        self._connection.close()
        self._output.close()
        self._process.wait()

    def _receive(self) -> None:
        try:
            message = self._connection.recv()
        except (EOFError, OSError):
            self._on_death()
        else:
            self._on_message(message)

    def _log_output(self) -> None:
        if output := os.read(self._output.fileno(), 65536):
            *lines, self._unfinished_line = (self._unfinished_line + output).split(b"\n")
            for line in lines:
                log.info("worker: %s", line.decode(errors="replace").rstrip())
        else:
            self._loop.remove_reader(self._output.fileno())
