"""Starts the daemon when none is running."""

import fcntl
import socket
import subprocess
import sys
import time

from eventrec.errors import Unavailable
from eventrec.home import Home

ALREADY_RUNNING = 75
"""The daemon's exit status when another holds the lock."""
START_SECONDS = 60


def is_listening(home: Home) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(bytes(home.socket)) == 0


def daemon_command(home: Home, *options: str) -> list[str]:
    # -P keeps the current folder, which may hold anything, off the import path.
    return [sys.executable, "-P", "-m", "eventrecd", str(home.settings), str(home.data), *options]


def wait_until_stopped(home: Home) -> None:
    """Returns when no daemon holds the lock, or when a new one is already listening."""
    with open(home.lock, "rb") as lock:
        was_silent = False
        while not ((listening := is_listening(home)) and was_silent):
            was_silent |= not listening
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                time.sleep(0.004)


class Launch:
    """Begins at once, so that the caller can do its own imports while the daemon does its."""

    def __init__(self, home: Home) -> None:
        home.make_private()
        self._home = home
        self._process = None if is_listening(home) else self._spawn()

    def wait(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._process and not is_listening(self._home):
            if time.monotonic() > deadline:
                raise Unavailable(f"The daemon did not start within {START_SECONDS} seconds. See {self._home.log}.")
            if self._process.poll() is None:
                time.sleep(0.004)
                continue
            complaint = self._process.communicate()[1].strip()
            if self._process.returncode != ALREADY_RUNNING:
                raise Unavailable(complaint or f"The daemon ended as it started. See {self._home.log}.")
            self._process = self._spawn()  # the other daemon is starting, or stopping
        if self._process and self._process.stderr:
            self._process.stderr.close()

    def _spawn(self) -> subprocess.Popen[str]:
        return subprocess.Popen(
            daemon_command(self._home, "--on-demand"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            cwd="/",
            start_new_session=True,  # Ctrl-C is for the client
        )
