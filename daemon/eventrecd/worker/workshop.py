"""What every stage of a job works with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from eventrec.photos.walk import Exclusions
from eventrec.progress import Progress
from eventrec.recognition.catalogue import Catalogue
from eventrec.settings import Settings
from eventrecd.jobs import Conditions
from eventrecd.store.answers import Answer, Answers
from eventrecd.store.index import Index
from eventrecd.worker.lanes import Lanes
from eventrecd.worker.models import Models

STARTING = Progress("Starting")


@dataclass
class Workshop:
    index: Index
    lanes: Lanes
    models: Models
    answer_files: Answers
    conditions: Conditions
    report: Callable[[Progress], None]
    """Raises Halted when the job is to end, so it is never called inside a transaction."""
    progress: Progress = STARTING
    files_changed: int = 0

    @property
    def settings(self) -> Settings:
        return self.conditions.settings

    @cached_property
    def backbone_key(self) -> str:
        return self.settings.chosen_backbone.key

    @cached_property
    def exclusions(self) -> Exclusions:
        return Exclusions(self.settings.exclude)

    @cached_property
    def catalogue(self) -> Catalogue:
        return self.conditions.choices.catalogue(self.settings)

    @cached_property
    def answers(self) -> list[Answer]:
        """From old to new."""
        return list(filter(None, map(self.answer_files.get, self.conditions.answer_ids)))

    def begin(self, stage: str, total: int = 0) -> None:
        self.progress = Progress(stage, 0, total)
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        self.progress = self.progress._replace(done=self.progress.done + steps)
        self.report(self.progress)

    def check(self) -> None:
        self.advance(0)
