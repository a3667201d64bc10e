"""The part of an album that has been looked at."""

from collections.abc import Iterable, Sequence

import numpy as np

from eventrec.recognition.evidence import Evidence
from eventrec.recognition.sampling import spread_order, whole_rounds
from eventrecd.occasions import is_away
from eventrecd.store.albums import AlbumRow, time_as_seconds
from eventrecd.store.embeddings import Vectors
from eventrecd.store.files import ShotRow
from eventrecd.store.index import Index
from eventrecd.worker.embedding import Embedder, from_blobs


class AlbumSample:
    def __init__(self, album: AlbumRow, shots: Sequence[ShotRow], vectors: Vectors) -> None:
        self.album, self.vectors = album, vectors
        self.shots = [shots[position] for position in spread_order(len(shots))]
        """In the order in which they are looked at."""

    @classmethod
    def stored(cls, index: Index, embedder: Embedder, album: AlbumRow) -> "AlbumSample":
        shots = index.files.shots_of(album.id)
        return cls(album, shots, embedder.stored(shot.fingerprint for shot in shots))

    @property
    def total(self) -> int:
        return len(self.shots)

    def available(self) -> int:
        unseen = (number for number, shot in enumerate(self.shots) if shot.fingerprint not in self.vectors)
        return next(unseen, self.total)

    def seen(self) -> list[ShotRow]:
        """The shots that a verdict may rest on."""
        return self.shots[: whole_rounds(self.available(), self.total)]

    def embedded(self, shots: Iterable[ShotRow]) -> list[ShotRow]:
        return [shot for shot in shots if shot.fingerprint in self.vectors]

    def missing(self, count: int) -> list[ShotRow]:
        """Of the first `count`."""
        return [shot for shot in self.shots[:count] if shot.fingerprint not in self.vectors]

    def evidence(self, shots: Sequence[ShotRow]) -> Evidence:
        album = self.album
        return Evidence(
            from_blobs([self.vectors[shot.fingerprint] for shot in shots]),
            np.array([shot.taken for shot in shots], dtype=np.float64),
            self.total,
            time_as_seconds(album.start),
            time_as_seconds(album.end),
            album.latitude,
            album.distance_km,
            album.folder_name,
            is_away(album),
        )
