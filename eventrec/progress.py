"""How long-running work reports on itself."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int = 0
    total: int = 0
    """0 when unknown."""
    in_bytes: bool = False
    first_run: bool = False
    """A long step that happens once, and is worth a line even in a log."""


Report = Callable[[Progress], None]
"""Called often. It may raise, to abandon the work."""


def ignore_progress(progress: Progress) -> None:
    """The report for work that nobody watches."""
