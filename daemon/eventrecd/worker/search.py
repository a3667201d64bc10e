"""Ranks photos and albums by how well they match a sentence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats
from eventrec.errors import EventrecError
from eventrec.vision.space import TextSpace
from eventrecd.jobs import Found, Match, Search
from eventrecd.store.index import Index
from eventrecd.worker.embedding import from_blobs
from eventrecd.worker.models import Models

ROWS_PER_BLOCK = 2048
KEPT_BLOCKS = 64
"""100 MB, or 131,000 photos. Those beyond are read from the index for each search."""
PHOTOS_PER_ALBUM = 3
"""An album scores the mean of its best photos, so that one lucky match does not carry it."""
CANDIDATES_PER_RESULT = 50


class _Block(NamedTuple):
    ids: NDArray[np.int64]
    vectors: NDArray[np.float32 | np.int8]
    scales: Floats
    """What brings each vector to length one."""

    def scores(self, query: Floats) -> Floats:
        return np.asarray(self.vectors.astype(np.float32, copy=False) @ query * self.scales)

    def shrunk(self) -> "_Block":
        steps = np.maximum(np.abs(self.vectors).max(axis=1), 1e-9) / 127
        return _Block(self.ids, np.rint(self.vectors / steps[:, None]).astype(np.int8), self.scales * steps)


class Searcher:
    def __init__(self) -> None:
        self._kept: list[_Block] = []

    def search(self, job: Search, index: Index, models: Models) -> Found:
        space = models.network.space
        if not isinstance(space, TextSpace):
            raise EventrecError('A CNN does not understand text. Set backbone = "siglip2" in the settings to search.')
        query = space.embed_texts([job.text])[0]
        scored = [(block.ids, block.scores(query)) for block in self._blocks(index, models.backbone_key)]
        if not scored:
            return Found([], [])
        ids, scores = (np.concatenate(part) for part in zip(*scored, strict=True))
        best = np.argsort(-scores, kind="stable")[: min(job.count_wanted * CANDIDATES_PER_RESULT, 10_000)]
        photos = [
            Match(float(scores[row]), *shot) for row in best for shot in index.embeddings.shots_with(int(ids[row]))
        ]
        return Found(_albums_of(photos)[: job.count_wanted], photos[: job.count_wanted])

    def _blocks(self, index: Index, backbone: str) -> Iterator[_Block]:
        yield from self._kept
        last = int(self._kept[-1].ids[-1]) if self._kept else 0
        while rows := index.embeddings.after(backbone, last, ROWS_PER_BLOCK):
            vectors = from_blobs([vector for _, vector in rows])
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
            block = _Block(np.array([row_id for row_id, _ in rows]), vectors, 1 / np.maximum(lengths, 1e-9))
            if len(rows) == ROWS_PER_BLOCK and len(self._kept) < KEPT_BLOCKS:
                self._kept.append(block := block.shrunk())
            last = int(block.ids[-1])
            yield block


def _albums_of(photos: list[Match]) -> list[Match]:
    """`photos` are best first. An album with few of them is made up with the worst score among all."""
    by_album: dict[str, list[Match]] = {}
    for photo in photos:
        by_album.setdefault(photo.album_id, []).append(photo)
    albums = [
        matches[0]._replace(
            score=sum(m.score for m in (matches + photos[-1:] * PHOTOS_PER_ALBUM)[:PHOTOS_PER_ALBUM]) / PHOTOS_PER_ALBUM
        )
        for matches in by_album.values()
    ]
    return sorted(albums, key=lambda album: -album.score)
