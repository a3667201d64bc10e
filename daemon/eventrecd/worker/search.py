"""Ranks photos and albums by how well they match a sentence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats
from eventrec.errors import EventrecError
from eventrec.vision.space import TextSpace
from eventrecd.jobs import Found, Match, Search
from eventrecd.store.index import file_path
from eventrecd.worker.embedding import from_blobs
from eventrecd.worker.workshop import Workshop

ROWS_A_BLOCK = 2048
KEPT_BLOCKS = 64
"""100 MB, or 131,000 photos. Those beyond are read from the index for each search."""
PHOTOS_AN_ALBUM = 3
"""An album scores the mean of its best photos, so that one lucky match does not carry it."""
CANDIDATES_A_RESULT = 50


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

    def search(self, shop: Workshop, job: Search) -> Found:
        space = shop.models.network.space
        if not isinstance(space, TextSpace):
            raise EventrecError('A CNN does not understand text. Set backbone = "siglip2" in the settings to search.')
        query = space.embed_texts([job.text])[0]
        scored = [(block.ids, block.scores(query)) for block in self._blocks(shop)]
        if not scored:
            return Found([], [])
        ids, scores = (np.concatenate(part) for part in zip(*scored, strict=True))
        best = np.argsort(-scores, kind="stable")[: min(job.count_wanted * CANDIDATES_A_RESULT, 10_000)]
        photos = [
            Match(float(scores[row]), file["album_id"], file["id"], file_path(file))
            for row in best
            for file in shop.index.rows(
                "SELECT files.id, album_id, path, name FROM embeddings JOIN files USING (fingerprint) "
                "JOIN folders ON folders.id = folder_id WHERE embeddings.id = ? AND is_primary",
                int(ids[row]),
            )
        ]
        return Found(_albums_of(photos)[: job.count_wanted], photos[: job.count_wanted])

    def _blocks(self, shop: Workshop) -> Iterator[_Block]:
        yield from self._kept
        last = int(self._kept[-1].ids[-1]) if self._kept else 0
        query = "SELECT id, vector FROM embeddings WHERE id > ? AND +backbone = ? ORDER BY id LIMIT ?"
        while rows := shop.index.rows(query, last, shop.backbone_key, ROWS_A_BLOCK):
            vectors = from_blobs([row["vector"] for row in rows])
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
            block = _Block(np.array([row["id"] for row in rows]), vectors, 1 / np.maximum(lengths, 1e-9))
            if len(rows) == ROWS_A_BLOCK and len(self._kept) < KEPT_BLOCKS:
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
            score=sum(m.score for m in (matches + photos[-1:] * PHOTOS_AN_ALBUM)[:PHOTOS_AN_ALBUM]) / PHOTOS_AN_ALBUM
        )
        for matches in by_album.values()
    ]
    return sorted(albums, key=lambda album: -album.score)
