"""The part of an album that has been looked at."""

from collections.abc import Iterable, Sequence

import numpy as np

from eventrec.recognition.evidence import Evidence
from eventrec.recognition.sampling import next_sample_size, spread_order
from eventrecd.store.index import Row
from eventrecd.store.lookups import shots_of
from eventrecd.store.times import as_seconds
from eventrecd.worker.embedding import Vectors, from_blobs, stored_vectors
from eventrecd.worker.workshop import Workshop


class Sample:
    def __init__(self, album: Row, shots: Sequence[Row], vectors: Vectors) -> None:
        self.album = album
        self.shots = [shots[position] for position in spread_order(len(shots))]
        """In the order in which they are looked at."""
        self.vectors = vectors

    @classmethod
    def stored(cls, shop: Workshop, album: Row) -> "Sample":
        shots = shots_of(shop.index, album["id"])
        return cls(album, shots, stored_vectors(shop, [shot["fingerprint"] for shot in shots]))

    def seen(self) -> list[Row]:
        """The shots that a verdict may rest on: whole rounds of sampling.

        Other stored embeddings are left out, since they are not spread evenly and depend on the album's history.
        """
        unseen = (number for number, shot in enumerate(self.shots) if shot["fingerprint"] not in self.vectors)
        available, size = next(unseen, len(self.shots)), 0
        while size < (following := next_sample_size(size, len(self.shots))) <= available:
            size = following
        return self.shots[:size]

    def next_round(self) -> list[Row]:
        size = len(self.seen())
        return self.shots[size : next_sample_size(size, len(self.shots))]

    def embedded(self, shots: Iterable[Row] | None = None) -> list[Row]:
        return [shot for shot in (self.shots if shots is None else shots) if shot["fingerprint"] in self.vectors]

    def evidence(self, shots: Sequence[Row]) -> Evidence:
        album = self.album
        return Evidence(
            from_blobs([self.vectors[shot["fingerprint"]] for shot in shots]),
            np.array([shot["taken"] for shot in shots], dtype=np.float64),
            len(self.shots),
            as_seconds(album["start"]),
            as_seconds(album["end"]),
            album["latitude"],
            album["distance_km"],
            album["folder_name"],
        )
