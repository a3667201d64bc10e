"""What recognition says about an album."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    event: str | None
    """The tag to write."""
    confidence: float
    """The probability of that event, or else of the likeliest one, together with its close relatives."""
    candidates: tuple[tuple[str, float], ...]
    """The five likeliest events with their probabilities, also when there is no tag."""
    settled: bool
    """More photos are unlikely to change the outcome."""
    no_event: float
    cover: int
    """The row of the most telling photo."""
    doubt: float
    """How worthwhile a question would be, from 0 for a clear event or a clear non-event to 1."""


@dataclass(frozen=True)
class ExplainedGuess:
    event: str
    probability: float
    objects: tuple[str, ...]
    scenes: tuple[str, ...]
    hints: tuple[str, ...]
    """Short phrases on the context and the answers that counted."""


@dataclass(frozen=True)
class Explanation:
    guesses: tuple[ExplainedGuess, ...]
    """The three likeliest events, best first."""
    telling: tuple[int, ...]
    """Up to eight rows, most telling first, without near-duplicates."""
