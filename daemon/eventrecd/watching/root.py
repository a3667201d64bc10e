"""Keeps one watched folder up to date. Events say where to look; scans decide; a scan also comes without any event."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from eventrec.photos.walk import Exclusions
from eventrec.settings import Settings
from eventrecd.jobs import Scan
from eventrecd.watching.surveying import Findings, identity_of, look_at

if TYPE_CHECKING:
    from eventrecd.watching.hints import Hints

log = logging.getLogger(__name__)
SECONDS_BETWEEN_CHECKS = 5
SECONDS_BETWEEN_SCANS = 3600
"""Even where events arrive, since some changes send none."""
IDLE_SHARE = 0.001
"""Of a core. A large library is scanned less often, so that polling stays within this."""


class Owner(Protocol):
    """What a watched folder needs of the daemon."""

    @property
    def is_paused(self) -> bool: ...
    @property
    def has_failed(self) -> bool: ...
    async def scan(self, job: Scan) -> list[str]: ...
    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]: ...
    def catch_up_if_behind(self, *, retry_now: bool = False) -> None: ...
    def recover_from(self, error: BaseException) -> str | None: ...


class WatchedRoot:
    def __init__(self, path: str, settings: Settings, index_file: Path, owner: Owner) -> None:
        self.path, self.polling_reason = path, ""
        self.offline: set[str] = set()
        """The folder itself, or the mount points below it, while their drives are away."""
        self._owner, self._settings, self._index_file = owner, settings, index_file
        self._exclusions = Exclusions(self._settings.exclude)
        self._hinted: dict[str, float] = {}
        """When each folder last had an event."""
        self._awaited: set[str] = set()
        """Those of them in which more than sidecars changed, so that it cannot have been our own writing."""
        self._hints: Hints | None = None
        self._identity: tuple[object, ...] | None = None
        self._last_scan, self._scan_cost = -float("inf"), 0.0
        self._scanned_once = False
        self._scans: set[asyncio.Task[None]] = set()
        self._woken = asyncio.Event()
        self._task = asyncio.create_task(self._keep_up())

    @property
    def online(self) -> bool:
        return self.path not in self.offline

    @property
    def has_work(self) -> bool:
        return bool(self._awaited) or not self._scanned_once

    def close(self) -> None:
        for task in (self._task, *self._scans):
            task.cancel()
        self._stop_hints()

    async def _keep_up(self) -> None:
        while True:
            self._woken.clear()
            try:
                await self._step()
            except Exception as error:  # a root must outlive any one failure
                log.exception("Could not scan %s", self.path)
                self._owner.recover_from(error)
            now, settle = time.monotonic(), self._settings.settle_seconds
            next_hint = min(self._hinted.values(), default=now + SECONDS_BETWEEN_CHECKS) + settle
            pause = min(SECONDS_BETWEEN_CHECKS, self._settings.poll_seconds, max(0.1, next_hint - now))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), pause)

    async def _step(self) -> None:
        identity = await asyncio.to_thread(identity_of, self.path)
        if identity != self._identity:
            self._identity, self._last_scan = identity, -float("inf")
            await self._restart_hints()
        if self._owner.is_paused and self._scanned_once:
            return
        now = time.monotonic()
        quiet = [folder for folder, at in self._hinted.items() if now - at >= self._settings.settle_seconds]
        whole = now - self._last_scan >= self._seconds_between_scans() or bool(quiet and not self.online)
        if not (whole or quiet):
            return
        for folder in quiet:
            del self._hinted[folder]
        cost = time.process_time()
        tops, index = [self.path] if whole else quiet, self._index_file
        findings = await asyncio.to_thread(
            look_at, index, self.path, tops, self._exclusions, self._settings.settle_seconds
        )
        if whole:
            self._last_scan, self._scan_cost = now, time.process_time() - cost
        self._act_on(findings, whole)
        self._awaited.intersection_update(self._hinted)
        self._scanned_once = True

    def _act_on(self, findings: Findings, whole: bool) -> None:
        offline = findings.offline if whole else self.offline | findings.offline
        for path in offline ^ self.offline:
            log.info("%s is %s", path, "offline; nothing in it is forgotten" if path in offline else "online")
        has_returned, self.offline = bool(self.offline - offline), offline
        for folder in findings.unsettled:
            self._note_hint(folder, True)
        if findings.changed or findings.gone:
            job = Scan(tuple(findings.changed), tuple(findings.gone), judge=self._scanned_once)
            task = self._owner.in_background(self._scan(job))
            self._scans.add(task)
            task.add_done_callback(self._scans.discard)
        if has_returned or (whole and not self._scans):
            self._owner.catch_up_if_behind(retry_now=has_returned)

    async def _scan(self, job: Scan) -> None:
        for folder in await self._owner.scan(job):
            self._note_hint(folder, True)

    def _seconds_between_scans(self) -> float:
        if not self.online:
            return min(SECONDS_BETWEEN_CHECKS, self._settings.poll_seconds)
        if self.polling_reason or self._owner.has_failed:
            return max(self._settings.poll_seconds, self._scan_cost / IDLE_SHARE if self._is_default_pace else 0)
        return max(SECONDS_BETWEEN_SCANS, self._scan_cost / IDLE_SHARE)

    @property
    def _is_default_pace(self) -> bool:
        """A user who asks for faster polling gets it, whatever it costs."""
        return self._settings.poll_seconds >= Settings().poll_seconds

    async def _restart_hints(self) -> None:
        from eventrecd.watching.hints import Hints

        self._stop_hints()
        self.polling_reason = ""
        if self._identity:
            call = asyncio.get_running_loop().call_soon_threadsafe

            def on_hint(folder: str, awaited: bool) -> None:
                call(self._note_hint, folder, awaited)

            def on_trouble(reason: str) -> None:
                call(self._start_polling, reason)

            starting = asyncio.ensure_future(asyncio.to_thread(Hints, self.path, self._exclusions, on_hint, on_trouble))
            try:
                self._hints = await asyncio.shield(starting)
            except asyncio.CancelledError:
                starting.add_done_callback(lambda started: started.result().close())
                raise

    def _stop_hints(self) -> None:
        if self._hints:
            asyncio.get_running_loop().run_in_executor(None, self._hints.close)
            self._hints = None

    def _note_hint(self, folder: str, awaited: bool) -> None:
        if not self._hinted:
            self._woken.set()
        self._hinted[folder] = time.monotonic()
        if awaited:
            self._awaited.add(folder)

    def _start_polling(self, reason: str) -> None:
        if not self.polling_reason:
            log.warning("Polling %s. %s", self.path, reason)
            self.polling_reason = reason
        self._note_hint(self.path, True)
