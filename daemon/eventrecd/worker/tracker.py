"""How far a job has got."""

from collections.abc import Callable

from eventrec.progress import Progress


class Tracker:
    """Any of its methods may raise Halted, so none is called inside a transaction."""

    def __init__(self, report: Callable[[Progress], None], files_changed: int = 0) -> None:
        self._report = report
        self.progress = Progress("Starting")
        self.files_changed = files_changed

    def begin(self, stage: str, total: int = 0) -> None:
        self.progress = Progress(stage, 0, total)
        self.check()

    def advance(self, steps: int = 1) -> None:
        self.progress = self.progress._replace(done=self.progress.done + steps)
        self.check()

    def check(self) -> None:
        self._report(self.progress)
