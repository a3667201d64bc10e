"""Scores with their 95% intervals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventrec.recognition.catalogue import NO_EVENT, load_catalogue

_Z = 1.96
_RESAMPLES = 500


@dataclass(frozen=True)
class AlbumResult:
    album: str
    events: tuple[str, ...]
    """The right answers."""
    guess: str
    """The likeliest real event."""
    tag: str | None = None

    @property
    def tag_is_right(self) -> bool:
        """It is one of the right answers, or the family of one."""
        families = {event.family for event in load_catalogue().events if event.id in self.events}
        return self.tag is not None and self.tag in {*self.events, *families}

    @property
    def pair(self) -> tuple[str, str]:
        """(truth, prediction). Of several right answers, the truth is the one guessed."""
        prediction = (self.tag or NO_EVENT) if NO_EVENT in self.events else self.guess
        return prediction if prediction in self.events else self.events[0], prediction


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Scores:
    """A score is None where no album counts towards it."""

    accuracy: Estimate | None
    """Of albums of an event, those whose best guess is right."""
    macro_f1: Estimate | None
    precision: Estimate | None
    """Of written tags, those that are right."""
    coverage: Estimate | None
    """Of albums of an event, those that get a tag."""
    false_tags: Estimate | None
    """Of albums of no event, those that get a tag."""


def score(results: Sequence[AlbumResult]) -> Scores:
    """Outcomes may hold an album once for each seed. It narrows the intervals only once."""
    events = [result for result in results if NO_EVENT not in result.events]
    return Scores(
        accuracy=proportion([(o.album, o.guess in o.events) for o in events]),
        macro_f1=_macro_f1_estimate(events),
        precision=proportion([(o.album, o.tag_is_right) for o in results if o.tag]),
        coverage=proportion([(o.album, o.tag is not None) for o in events]),
        false_tags=proportion([(o.album, o.tag is not None) for o in results if NO_EVENT in o.events]),
    )


def proportion(trials: Sequence[tuple[str, bool]]) -> Estimate | None:
    """The share of (album, success) trials that succeed, with Wilson's interval for that many distinct albums."""
    if not trials:
        return None
    value, count = sum(success for _, success in trials) / len(trials), len({album for album, _ in trials})
    shrink = 1 + _Z**2 / count
    centre = (value + _Z**2 / (2 * count)) / shrink
    radius = _Z * (value * (1 - value) / count + _Z**2 / (4 * count**2)) ** 0.5 / shrink
    return Estimate(value, max(centre - radius, 0), min(centre + radius, 1))


def macro_f1(pairs: Sequence[tuple[str, str]]) -> float:
    """The mean F1 of the events that occur as a truth among (truth, prediction) pairs."""
    truths, predictions = Counter(truth for truth, _ in pairs), Counter(prediction for _, prediction in pairs)
    right = Counter(truth for truth, prediction in pairs if truth == prediction)
    return float(np.mean([2 * right[event] / (truths[event] + predictions[event]) for event in truths]))


def confusion(results: Sequence[AlbumResult]) -> dict[str, dict[str, int]]:
    """For each true event, how often each was predicted."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for (truth, prediction), count in sorted(Counter(result.pair for result in results).items()):
        counts[truth][prediction] = count
    return dict(counts)


def _macro_f1_estimate(results: Sequence[AlbumResult]) -> Estimate | None:
    if not results:
        return None
    by_album = defaultdict(list)
    for result in results:
        by_album[result.album].append(result.pair)
    albums = list(by_album.values())
    draws = np.random.default_rng(0).integers(len(albums), size=(_RESAMPLES, len(albums)))
    resampled = [macro_f1([pair for index in draw for pair in albums[index]]) for draw in draws.tolist()]
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Estimate(macro_f1([result.pair for result in results]), float(low), float(high))
