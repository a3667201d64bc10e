"""What recognition is told about an album."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats


@dataclass(frozen=True)
class Evidence:
    embeddings: Floats
    """(analysed, dimensions), as the network gave them, in sampling order."""
    times: NDArray[np.float64]
    """(analysed,). The camera's wall clock in seconds since 1970; NaN where unknown."""
    photos: int
    """All the album's shots, analysed or not."""
    start: float | None = None
    end: float | None = None
    latitude: float | None = None
    distance_km: float | None = None
    """The extent of the album's GPS points."""
    folder_name: str = ""
    """Without dates. Empty when it says nothing."""
    away: bool | None = None
    """True within a trip, False near home, None where that is unknown."""


@dataclass(frozen=True)
class LabelledAlbum:
    """An album with its user's answer. A list of them is a training set."""

    evidence: Evidence
    event: str
    """An event's id, or ``NO_EVENT``."""
    typical: tuple[int, ...] = ()
    """Rows that the user marked as typical of the event."""
    irrelevant: tuple[int, ...] = ()
    """Rows that the user marked as saying nothing about it."""
