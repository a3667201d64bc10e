"""The way into recognition: evidence in, verdicts and their reasons out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats
from eventrec.recognition import stopping
from eventrec.recognition.bursts import distinct_rows
from eventrec.recognition.catalogue import Catalogue
from eventrec.recognition.context import Clue, Context
from eventrec.recognition.decision import NO_TAG, Decider
from eventrec.recognition.evidence import Evidence, Lesson
from eventrec.recognition.fitting import fit_models
from eventrec.recognition.methods import DEFAULT_METHOD, DEFAULT_THRESHOLD
from eventrec.recognition.sight import Sight, see
from eventrec.recognition.teaching import Opinion
from eventrec.recognition.verdict import Explanation, Guess, Verdict
from eventrec.vision.space import Space

__all__ = ["Explanation", "Guess", "Recogniser", "Verdict"]

_OCCASION = {1: 0.4, 2: 0.65, 3: 0.9}
"""The chance that so few photos are an occasion at all, whatever they show."""
_CLOSE_CALL = 0.3
_TWO_LOOKS = 12


@dataclass(frozen=True)
class _Reading:
    sight: Sight
    support: Floats
    clues: list[Clue]
    opinion: Opinion | None
    probabilities: Floats


class Recogniser:
    """Fitted once to a catalogue and the user's answers. Without answers, a verdict depends on its album alone."""

    def __init__(
        self,
        catalogue: Catalogue,
        space: Space,
        method: str = DEFAULT_METHOD,
        threshold: float = DEFAULT_THRESHOLD,
        lessons: Sequence[Lesson] = (),
    ) -> None:
        self._catalogue = catalogue
        self._models = fit_models(catalogue, space, method, lessons)
        self._context, self._uses_context = Context(catalogue, space), method == "blend"
        self._decider = Decider(catalogue, threshold)

    def judge(self, evidence: Evidence, previous: str | None = None) -> Verdict:
        """``previous`` is the tag now written, which stays unless the verdict has clearly changed."""
        if not len(evidence.embeddings):
            return Verdict(None, 0.0, (), settled=evidence.photos == 0, no_event=1.0, cover=0, doubt=0.0)
        reading, events = self._read(evidence), self._catalogue.events
        occasion = _OCCASION.get(evidence.photos, 1.0)
        probabilities = _discounted(reading.probabilities, occasion)
        written = self._catalogue.columns.get(previous or "", NO_TAG)
        tag = int(self._decider.tags(probabilities[None], written)[0])
        ranking = self._ranking(probabilities)
        lead = tag if tag != NO_TAG else ranking[0] if ranking else -1
        return Verdict(
            event=None if tag == NO_TAG else events[tag].id,
            confidence=float(self._decider.confidence(probabilities)[lead]) if ranking else 0.0,
            candidates=tuple((events[column].id, float(probabilities[column])) for column in ranking[:5]),
            settled=self._settled(evidence, reading, tag, written),
            no_event=self._decider.no_event(probabilities),
            cover=int(self._telling(reading, lead)[0]),
            doubt=self._doubt(reading) * occasion**2,
        )

    def explain(self, evidence: Evidence) -> Explanation:
        if not len(evidence.embeddings):
            return Explanation((), ())
        reading = self._read(evidence)
        probabilities = _discounted(reading.probabilities, _OCCASION.get(evidence.photos, 1.0))
        ranking = self._ranking(probabilities)[:3]
        telling = distinct_rows(reading.sight.photos, self._telling(reading, ranking[0] if ranking else -1), 8)
        return Explanation(tuple(self._guess(reading, c, float(probabilities[c])) for c in ranking), tuple(telling))

    def _read(self, evidence: Evidence) -> _Reading:
        models = self._models
        sight = see(evidence, models.vocabulary)
        support = models.pictures.support(sight)
        mean, distinct = sight.mean(support), float(sight.votes.sum())
        opinion = None
        if models.answers:
            opinion = models.answers.opinion(sight, models.pictures.probabilities(mean, distinct))
        clues = self._context.clues(evidence) if self._uses_context else []
        probabilities = self._probabilities(mean, distinct, clues, opinion)
        # Only a close call can be tipped, so no other album pays for the text tower.
        if self._uses_context and evidence.photos not in _OCCASION and self._decider.doubt(probabilities) > _CLOSE_CALL:
            clues += self._context.suggested_by_name(evidence.folder_name)
            probabilities = self._probabilities(mean, distinct, clues, opinion)
        return _Reading(sight, support, clues, opinion, probabilities)

    def _probabilities(self, mean: Floats, distinct: float, clues: list[Clue], opinion: Opinion | None) -> Floats:
        bonus = self._context.bonus(clues)
        untaught = self._models.pictures.probabilities(mean, distinct, bonus)
        return opinion.applied_to(untaught, bonus) if opinion else untaught

    def _ranking(self, probabilities: Floats) -> list[int]:
        return [int(column) for column in np.argsort(-probabilities[: len(self._catalogue.events)], kind="stable")]

    def _settled(self, evidence: Evidence, reading: _Reading, tag: int, written: int) -> bool:
        analysed = len(evidence.embeddings)
        if analysed >= min(evidence.photos, stopping.ENOUGH_PHOTOS):
            return True
        if analysed < 4 or (reading.opinion and reading.opinion.borderline and analysed < _TWO_LOOKS):
            return False
        second, best = np.argsort(reading.probabilities[:-1])[-2:]
        means = stopping.possible_means(
            reading.support, reading.sight.votes, evidence.photos, second if best == tag else best
        )
        distinct = float(reading.sight.votes.sum()) * evidence.photos / analysed
        futures = self._decider.tags(self._probabilities(means, distinct, reading.clues, reading.opinion), written)
        return bool((futures == tag).mean() >= stopping.AGREEMENT)

    def _doubt(self, reading: _Reading) -> float:
        doubt = self._decider.doubt(reading.probabilities)
        if reading.opinion and self._models.answers:
            # A user who keeps surprising the catalogue may have another name for this album too.
            unproven = (1 - reading.opinion.weight) * (1 - self._decider.no_event(reading.probabilities))
            doubt = max(doubt, self._models.answers.distrust * unproven)
        return doubt

    def _telling(self, reading: _Reading, column: int) -> NDArray[np.intp]:
        """The rows, from the one that speaks most for a class."""
        if self._models.pictures.knows(column):
            return np.argsort(-reading.support[:, column], kind="stable")
        likelihood = self._models.graphical.log_likelihood(reading.sight.detections)
        return np.argsort(likelihood.mean(axis=1) - likelihood[:, column], kind="stable")

    def _guess(self, reading: _Reading, column: int, probability: float) -> Guess:
        vocabulary, weights = self._models.vocabulary, self._models.graphical.log_weights
        gain = reading.sight.mean(reading.sight.detections) * (weights[column] - weights.mean(axis=0))
        deciding = [index for index in np.argsort(-gain) if gain[index] > max(0.1 * gain.max(), 0.02)]
        hints = [clue.phrase for clue in reading.clues if clue.column == column]
        if reading.opinion and reading.opinion.weight * reading.opinion.probabilities[column] > 0.2:
            hints.append("resembles an album that you answered")
        return Guess(
            self._catalogue.events[column].id,
            probability,
            objects=tuple(vocabulary.names[index] for index in deciding if not vocabulary.is_scene[index])[:5],
            scenes=tuple(vocabulary.names[index] for index in deciding if vocabulary.is_scene[index])[:3],
            hints=tuple(hints),
        )


def _discounted(probabilities: Floats, occasion: float) -> Floats:
    discounted = probabilities * np.float32(occasion)
    discounted[-1] += 1 - occasion
    return discounted
