"""What the daemon asks of the worker, and what comes back.

A job can be dropped at any moment and run again later: each stage records in the index what it has finished.
"""

from enum import IntEnum
from typing import Any, NamedTuple

from eventrec.progress import Progress
from eventrec.settings import Settings
from eventrecd.store.choices import Choices, is_within
from eventrecd.store.index import digest
from eventrecd.store.lookups import Problem


class Priority(IntEnum):
    """A job gives way to one with a lower number."""

    QUERY = 0
    """Only reads, so it runs beside whatever job is under way."""
    QUICK = 1
    CLIENT = 2
    NEW_PHOTOS = 3
    FIRST_SCAN = 4
    BACKLOG = 5


class Conditions(NamedTuple):
    """The daemon's state when a job starts."""

    settings: Settings
    choices: Choices
    answer_ids: tuple[str, ...]
    offline_roots: tuple[str, ...]

    @property
    def online_roots(self) -> list[str]:
        return [root for root in self.choices.watched if not any(is_within(root, top) for top in self.offline_roots)]

    @property
    def key(self) -> str:
        """Changes with anything that could change a verdict or a tag."""
        settings = self.settings
        chosen = (settings.chosen_backbone.key, settings.threshold, settings.tag_root, settings.disabled_events)
        return digest(
            chosen, sorted(self.choices.events.items()), sorted(self.choices.watched.items()), self.answer_ids
        ).hex()


class Tag(NamedTuple):
    paths: tuple[str, ...]
    asked_at: float
    dry_run: bool
    complete: bool
    method: str | None
    """None keeps each album's own."""


class Undo(NamedTuple):
    paths: tuple[str, ...]
    asked_at: float


class Recognise(NamedTuple):
    paths: tuple[str, ...]
    method: str


class Apply(NamedTuple):
    """Bring tags into line with the answers and events, without waiting for the model to learn from them."""

    answered_album: str | None = None
    asked_at: float = 0


class Scan(NamedTuple):
    changed: tuple[str, ...]
    gone: tuple[str, ...]
    judge: bool
    """Also judge and tag the albums that change, ahead of the backlog."""


class Backlog(NamedTuple):
    """Learn, judge what is out of date, write what is unwritten, then embed the rest of the watched photos."""

    retry_sidecars: bool = False


class Explain(NamedTuple):
    album_id: str


class Questions(NamedTuple):
    paths: tuple[str, ...]
    answered: tuple[str, ...]
    """Albums whose answers have not reached the index yet."""
    start: int
    stop: int


class Search(NamedTuple):
    text: str
    count_wanted: int


Job = Tag | Undo | Recognise | Apply | Scan | Backlog | Explain | Questions | Search


class Done(NamedTuple):
    """The outcome of a job that writes."""

    files_changed: int
    problems: list[Problem]
    albums: dict[str, dict[str, Any]]
    """The albums concerned, each with the columns in which a dry run's verdict differs from the stored one."""


class Recognised(NamedTuple):
    verdict: dict[str, Any]
    """As columns of albums."""
    problems: list[Problem]


class Guess(NamedTuple):
    event: str
    probability: float
    objects: tuple[str, ...]
    scenes: tuple[str, ...]
    hints: tuple[str, ...]


class Explained(NamedTuple):
    album_id: str
    guesses: list[Guess]
    telling: list[tuple[int, str]]
    """Each photo's id and path."""


class Match(NamedTuple):
    score: float
    album_id: str
    file_id: int
    path: str


class Found(NamedTuple):
    albums: list[Match]
    photos: list[Match]


class Start(NamedTuple):
    ticket: int
    job: Job
    priority: Priority
    conditions: Conditions


class Halt(NamedTuple):
    ticket: int
    for_good: bool
    """Otherwise the job only gives way, and may first finish preparing the model."""


class Advanced(NamedTuple):
    ticket: int
    progress: Progress


class Ended(NamedTuple):
    ticket: int
    result: Any = None
    error: Exception | None = None


class Halted(Exception):
    """Raised inside a job to end it."""


class IndexDamaged(Exception):
    """SQLite's own error loses its code on the way between processes."""
