"""How much a concept says about an event: equations 4, 5 and 13 of Bacha, Allili and Benblidia (2016)."""

import numpy as np

from eventrec.arrays import Floats

SAMPLES = 20
"""The paper's T."""


def mutual_information(presence: Floats) -> Floats:
    """Equation 4, in nats, between "the concept is present" and "the event is this one", for equally likely events.

    ``presence`` is (events, concepts): the part of each event's photos that shows each concept.
    """
    event = 1 / len(presence)
    present = presence.mean(axis=0)
    both = presence * event
    cells = (
        (both, present * event),
        (present - both, present * (1 - event)),
        (event - both, (1 - present) * event),
        (1 - event - present + both, (1 - present) * (1 - event)),
    )
    tiny = 1e-12  # makes 0 ln 0 = 0
    terms = [joint * np.log(np.maximum(joint, tiny) / np.maximum(independent, tiny)) for joint, independent in cells]
    return np.asarray(np.maximum(np.sum(terms, axis=0), 0), dtype=np.float32)


def observed_relevance(presence: Floats) -> Floats:
    """Equation 5: ``r = 1 - exp(-MI · H(ρ))``.

    The correlation ρ is positive exactly where a concept is more common in the event than overall.
    """
    correlated = presence > presence.mean(axis=0)
    return np.asarray(-np.expm1(-mutual_information(presence) * correlated), dtype=np.float32)


def beta_estimate(successes: Floats, samples: int = SAMPLES, alpha: float = 2.0, beta: float = 2.0) -> Floats:
    """Equation 13: the mode θ of the Beta posterior, after draws of r that sum to ``successes``."""
    return np.asarray((alpha + successes - 1) / (alpha + beta + samples - 2), dtype=np.float32)
