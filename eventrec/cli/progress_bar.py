"""Shows progress on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from eventrec.progress import Progress, Report


@contextmanager
def progress_bar() -> Iterator[Report]:
    """A bar in a terminal. Elsewhere, only the long steps of a first run are announced."""
    announced = set()

    def announce(progress: Progress) -> None:
        if progress.first_run and progress.stage not in announced:
            announced.add(progress.stage)
            print(progress.stage, file=sys.stderr)

    if not sys.stderr.isatty():
        yield announce
        return
    from rich import progress as bars
    from rich.console import Console

    columns = ("{task.description}", bars.BarColumn(None), "{task.fields[count]}", bars.TimeRemainingColumn())
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, expand=True, refresh_per_second=5
    ) as bar:
        task = bar.add_task("Starting", total=None, count="")

        def show(progress: Progress) -> None:
            nonlocal task
            announce(progress)
            stage = progress.stage.partition(" ")[0] if progress.first_run else progress.stage
            if stage != bar.tasks[0].description:
                bar.remove_task(task)
                task = bar.add_task(stage, total=progress.total or None, count="")
            unit, scale = (" MB", 1_000_000) if progress.in_bytes else ("", 1)
            numbers = [f"{number // scale:,}" for number in (progress.done, progress.total) if progress.total or number]
            bar.update(task, completed=progress.done, count="/".join(numbers) + unit)

        yield show
