"""The daemon's state, and the decisions on what work to start."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from eventrec.errors import EventrecError
from eventrec.home import Home
from eventrec.progress import Progress, Report, ignore_progress
from eventrec.recognition.catalogue import Catalogue
from eventrec.settings import Settings, SettingsError, load_settings, suggestion
from eventrecd.foreman import Foreman
from eventrecd.jobs import Apply, Backlog, Conditions, IndexDamaged, Job, Priority
from eventrecd.store.answers import Answer, Answers
from eventrecd.store.choices import Choices, is_within, load_choices
from eventrecd.store.index import Index, create_or_migrate, is_damage, set_aside
from eventrecd.store.lookups import Problem
from eventrecd.store.totals import Totals, TotalsCache
from eventrecd.watching.root import WatchedRoot

log = logging.getLogger(__name__)
SECONDS_BETWEEN_CHECKS = 2


class Daemon:
    """Lives on the event loop, and is used from no other thread."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.notices: dict[str, str] = {}
        self.choices = load_choices(home.data)
        self._settings_state = self._state_of_settings()
        self.settings = self._load_settings()
        self.catalogue_number = 0
        self._renew_catalogue()
        self.answers = Answers(home.data)
        self.answer_ids = tuple(self.answers.ids())
        self.unapplied: dict[str, Answer] = {}
        """By album, the latest answer that has not reached the index yet."""
        self.roots: dict[str, WatchedRoot] = {}
        self.foreman = Foreman(home, lambda: self.conditions, self._publish)
        self.followers: set[Report] = set()
        self.calls = 0
        self.stopping = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._backlog: asyncio.Task[Any] | None = None
        self._last_busy = time.monotonic()
        self._totals = TotalsCache()
        try:
            create_or_migrate(home.index_file)
            self.index = Index(home.index_file)
        except Exception as error:
            if not is_damage(error):
                raise
            self._replace_index()

    @property
    def conditions(self) -> Conditions:
        offline = tuple(path for path, root in self.roots.items() if not root.online)
        return Conditions(self.settings, self.choices, self.answer_ids, offline)

    @property
    def has_work(self) -> bool:
        return bool(self._tasks or self.foreman.has_work or any(root.has_work for root in self.roots.values()))

    def totals(self) -> Totals:
        """While work goes on, they may be a moment old."""
        return self._totals.get(self.index, self.conditions.online_roots, exact=not self.foreman.has_work)

    async def live(self, *, on_demand: bool) -> None:
        """Returns when the daemon is to end."""
        self._watch_roots()
        if not self.roots:  # a root does so itself, once it is known to be online
            self.catch_up_if_behind()
        while not self.stopping.is_set() and self.home.socket.exists():  # without it, nobody could ever stop us
            self.refresh_settings()
            idle_seconds = self.settings.idle_seconds
            if self.calls or self.roots or self.foreman.worker_pid or (self.has_work and not self.choices.paused):
                self.note_use()
            elif on_demand and time.monotonic() - self._last_busy > idle_seconds:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), min(SECONDS_BETWEEN_CHECKS, idle_seconds))

    def note_use(self) -> None:
        self._last_busy = time.monotonic()

    async def run(self, job: Job, priority: Priority, report: Report = ignore_progress) -> Any:
        if mistake := self.notices.get("settings"):
            raise SettingsError(mistake)
        try:
            return await self.foreman.run(job, priority, report)
        except IndexDamaged:
            self.rebuild_index()
            return await self.foreman.run(job, priority, report)

    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Its failure becomes a notice, since no client is there to hear of it."""

        def finished(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if task.cancelled():
                return
            if (error := task.exception()) is None:
                self.notices.pop("background", None)
            elif not isinstance(error, SettingsError):
                log.error(
                    "Background work failed: %s", error, exc_info=None if isinstance(error, EventrecError) else error
                )
                self.notices["background"] = f"Background work failed, and will be tried again: {error}"

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)
        return task

    def apply(self, job: Apply, answer: Answer | None = None) -> asyncio.Future[list[Problem]]:
        """Carry changed answers or events into the tags, whether or not the caller waits, then learn from them."""
        self.answer_ids = tuple(self.answers.ids())
        if answer and answer.id in self.answer_ids:
            self.unapplied[answer.album_id] = answer
        elif answer:
            self.unapplied.pop(answer.album_id, None)

        async def work() -> list[Problem]:
            try:
                problems: list[Problem] = await self.run(job, Priority.QUICK)
            finally:
                if answer and self.unapplied.get(answer.album_id) is answer:
                    del self.unapplied[answer.album_id]
            self.catch_up()
            return problems

        applied = asyncio.shield(self.in_background(work()))
        applied.add_done_callback(lambda done: done.cancelled() or done.exception())  # in_background reports it
        return applied

    def catch_up(self, *, retry_sidecars: bool = False) -> None:
        """Start the backlog afresh, so that it sees the latest answers and photos."""
        if self._backlog:
            self._backlog.cancel()
        self._backlog = self.in_background(self.run(Backlog(retry_sidecars), Priority.BACKLOG))

    def catch_up_if_behind(self) -> None:
        if (not self._backlog or self._backlog.done()) and self._is_behind():
            self.catch_up(retry_sidecars=True)

    def choose(self, choices: Choices) -> None:
        choices.save(self.home.data)
        self.choices = choices
        self._renew_catalogue()
        self._watch_roots()
        self.foreman.dispatch()

    def refresh_settings(self) -> None:
        """While the file has a mistake, no work is started: the user may have meant to prevent just that work."""
        if (state := self._state_of_settings()) == self._settings_state:
            return
        self._settings_state = state
        try:
            settings = self._load_settings()
        except SettingsError as error:
            log.error("%s", error)
            self.notices["settings"] = str(error)
            return
        if self.notices.pop("settings", None) or settings != self.settings:
            self.settings = settings
            self._renew_catalogue()
            self._restart_work()

    def rebuild_index(self) -> None:
        self.foreman.dismiss()
        self.index.close()
        self._replace_index()
        self._restart_work()

    def _renew_catalogue(self) -> None:
        self.catalogue: Catalogue = self.choices.catalogue(self.settings)
        self.catalogue_number += 1

    def _is_behind(self) -> bool:
        index, forget_before = self.index, time.time() - self.settings.forget_after_days * 86400
        return bool(
            (index.mark("caught up") != self.conditions.key and index.row("SELECT 1 FROM albums LIMIT 1"))
            or index.row("SELECT 1 FROM folders WHERE regroup LIMIT 1")
            or index.row("SELECT 1 FROM departed WHERE since < ? LIMIT 1", forget_before)
            or self.totals().pending
        )

    def _restart_work(self) -> None:
        self.foreman.dismiss()
        self.foreman.dispatch()
        while self.roots:
            self.roots.popitem()[1].close()
        self._watch_roots()
        self.catch_up_if_behind()

    def _replace_index(self) -> None:
        aside = set_aside(self.home.index_file)
        create_or_migrate(self.home.index_file)
        self.index = Index(self.home.index_file)
        self.notices["index"] = (
            f"The index was damaged and has been set aside as {aside}. Your answers and tags are safe. Watched "
            "folders are being indexed again; run `eventrec tag` on the others."
        )
        log.error("%s", self.notices["index"])

    def _watch_roots(self) -> None:
        watched = self.choices.watched
        tops = {path for path in watched if not any(path != other and is_within(path, other) for other in watched)}
        for path in self.roots.keys() - tops:
            self.roots.pop(path).close()
        for path in tops - self.roots.keys():
            self.roots[path] = WatchedRoot(path, self)

    def _publish(self, progress: Progress) -> None:
        for follower in self.followers:
            follower(progress)

    def _load_settings(self) -> Settings:
        settings = load_settings(self.home.settings)
        if settings.disabled_events:
            known = self.choices.catalogue(settings).columns
            for unknown in (event for event in settings.disabled_events if event not in known):
                raise SettingsError(
                    f"{self.home.settings}: disabled_events names {unknown!r}, which is no event's id. "
                    + suggestion(unknown, known)
                )
        return settings

    def _state_of_settings(self) -> tuple[int, ...]:
        with suppress(OSError):
            status = self.home.settings.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return ()
