"""Keeps the user's word. Each change is on disk before its method returns."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from eventrecd.intent.answers import Answer, Subject
from eventrecd.intent.choices import Choices
from eventrecd.intent.snapshot import Intent
from eventrecd.store.answers import AnswerFiles
from eventrecd.store.choices import load_choices, save_choices


class IntentStore:
    def __init__(self, data: Path) -> None:
        self._data = data
        self.answer_files = AnswerFiles(data)
        self.current = Intent(load_choices(data), self.answer_files.read_all())
        self._last_order = self.current.order
        self.choose(self.current.choices)  # a new installation's id must outlast the first sidecar that names it

    def next_order(self) -> int:
        self._last_order = max(self._last_order + 1, self.current.order + 1, time.time_ns() // 1000)
        return self._last_order

    def choose(self, choices: Choices) -> None:
        choices = replace(choices, order=max(choices.order, self._last_order, self.current.order))
        save_choices(self._data, choices)
        self.current = Intent(choices, self.current.answers)

    def save_answers(self, answers: Iterable[tuple[Answer, Subject]]) -> None:
        saved = dict(self.current.answers)
        try:
            for answer, subject in answers:
                self.answer_files.write(answer, subject)
                saved[answer.id] = answer
        finally:
            self.current = Intent(self.current.choices, saved)
