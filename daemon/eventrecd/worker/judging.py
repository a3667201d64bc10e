"""Embeddings → verdicts. An album's photos are looked at, a few at a time, until its verdict is settled."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import Any

from eventrec.arrays import unit
from eventrec.errors import EventrecError
from eventrec.recognition.methods import DEFAULT_METHOD
from eventrec.recognition.recogniser import Recogniser
from eventrec.recognition.verdict import Verdict
from eventrec.uris import uri_of
from eventrecd.store.index import file_path
from eventrecd.worker.batches import batched_by_weight
from eventrecd.worker.embedding import embed_files, to_blob
from eventrecd.worker.labels import outcome, store_outcome
from eventrecd.worker.lessons import Teacher
from eventrecd.worker.samples import Sample
from eventrecd.worker.workshop import Workshop

SHOTS_A_BATCH = 1500
"""Albums are sampled side by side, so that the lanes stay busy, but in batches, so that the first tags come early."""
_LEAST_WEIGHT = 50


class Looking(Enum):
    """Which photos may be embedded for a verdict."""

    NONE = auto()
    UNTIL_SETTLED = auto()
    ALL = auto()


class Judge:
    def __init__(self, shop: Workshop, method: str | None = None) -> None:
        """Without a method, each album keeps the one by which it was last judged."""
        self._shop, self._method = shop, method
        self._teacher = Teacher(shop)
        self._recognisers: dict[str, Recogniser] = {}
        self.key = self._teacher.key
        self.unstored: dict[str, dict[str, Any]] = {}
        """The verdicts of a dry run that would have changed tags."""

    def judge(self, album_ids: Sequence[str], looking: Looking, *, dry_run: bool = False) -> Iterator[list[str]]:
        """Judge those that are out of date, and yield all the ids in batches as they are done."""
        index = self._shop.index
        albums = filter(None, (index.row("SELECT * FROM albums WHERE id = ?", album_id) for album_id in album_ids))
        for batch in batched_by_weight(albums, lambda album: max(album["photos"], _LEAST_WEIGHT), SHOTS_A_BATCH):
            done = self._shop.progress.done + sum(album["photos"] for album in batch)
            samples = [Sample.stored(self._shop, album) for album in batch if self._is_due(album, looking)]
            verdicts = list(self._sample(samples, looking))
            with index.transaction():
                for sample, verdict in verdicts:
                    self._store(sample, verdict, dry_run)
            self._shop.advance(done - self._shop.progress.done)
            yield [album["id"] for album in batch]

    def _is_due(self, album: sqlite3.Row, looking: Looking) -> bool:
        if album["judged"] != self.key or album["method"] != self._method_for(album):
            return True
        if looking is Looking.ALL:
            return bool(album["analysed"] < album["photos"])
        return looking is Looking.UNTIL_SETTLED and not album["settled"]

    def _sample(self, samples: list[Sample], looking: Looking) -> Iterator[tuple[Sample, Verdict | None]]:
        """Passes over an album with a photo that cannot be had: it is judged once it has been grouped again."""
        if looking is Looking.ALL:
            samples = self._embed({sample: sample.shots for sample in samples})
        while samples:
            wanted = {}
            for sample in samples:
                verdict = self._verdict(sample)
                if looking is Looking.NONE or (verdict and _is_final(sample, verdict)):
                    yield sample, verdict
                else:
                    wanted[sample] = sample.next_round()
            samples = self._embed(wanted)

    def _embed(self, wanted: dict[Sample, list[Any]]) -> list[Sample]:
        """Returns the samples that got all that they wanted."""
        missing = [
            shot for sample, shots in wanted.items() for shot in shots if shot["fingerprint"] not in sample.vectors
        ]
        vectors = embed_files(self._shop, missing, self._shop.advance)
        for sample, shots in wanted.items():
            sample.vectors.update((key, vectors[key]) for shot in shots if (key := shot["fingerprint"]) in vectors)
        return [sample for sample, shots in wanted.items() if shots and len(sample.embedded(shots)) == len(shots)]

    def _verdict(self, sample: Sample) -> Verdict | None:
        if not (seen := sample.seen()):
            return None
        album = sample.album
        previous = album["guess"] if album["judged_by"] == self._judged_by(album) else None
        return self._recogniser(self._method_for(album)).judge(sample.evidence(seen), previous)

    def _store(self, sample: Sample, verdict: Verdict | None, dry_run: bool) -> None:
        shop, album = self._shop, sample.album
        assert isinstance(album, sqlite3.Row)
        columns: dict[str, Any] = {"judged": self.key, "analysed": len(sample.embedded()), "settled": False}
        if verdict:  # otherwise the backbone has changed, and the former verdict stands until the photos are seen again
            cover = sample.shots[verdict.cover]
            columns |= verdict_columns(verdict) | {
                "judged_by": self._judged_by(album),
                "method": self._method_for(album),
                "settled": _is_final(sample, verdict),
                "cover_id": cover["id"],
                "cover_uri": uri_of(file_path(cover)),
            }
            centre = unit(sample.evidence(sample.seen()[:64]).embeddings).mean(axis=0)
            shop.index.execute(
                "REPLACE INTO centres VALUES (?, ?, ?)", [album["id"], shop.backbone_key, to_blob(centre)]
            )
        if dry_run and self._is_kept_tagged(album):
            self.unstored[album["id"]] = columns | outcome(shop, dict(album) | columns)
        else:
            store_outcome(shop, album, columns)

    def _is_kept_tagged(self, album: sqlite3.Row) -> bool:
        """Whether background work would carry a stored verdict into the sidecars."""
        is_default = self._method_for(album) == (album["method"] or DEFAULT_METHOD)
        tagged = "SELECT 1 FROM files WHERE album_id = ? AND (allowed_at OR answered_at OR written IS NOT NULL) LIMIT 1"
        return bool(
            self._shop.index.row(tagged, album["id"]) or (not is_default and self._shop.conditions.choices.watched)
        )

    def _method_for(self, album: Any) -> str:
        return self._method or album["method"] or DEFAULT_METHOD

    def _judged_by(self, album: Any) -> str:
        return f"{self._shop.backbone_key} {self._method_for(album)} {self._shop.settings.threshold}"

    def _recogniser(self, method: str) -> Recogniser:
        if method not in self._recognisers:
            try:
                self._recognisers[method] = self._teacher.recogniser(method, may_embed=True)
            except EventrecError:
                if self._method or method == DEFAULT_METHOD:
                    raise
                # An album's former method can stop working, when the backbone changes or answers are taken back.
                self._recognisers[method] = self._recogniser(DEFAULT_METHOD)
        return self._recognisers[method]


def verdict_columns(verdict: Verdict) -> dict[str, Any]:
    return {
        "guess": verdict.event,
        "confidence": round(float(verdict.confidence), 4),
        "candidates": json.dumps([(event, round(float(probability), 4)) for event, probability in verdict.candidates]),
        "doubt": float(verdict.doubt),
    }


def _is_final(sample: Sample, verdict: Verdict) -> bool:
    """Stray photos get no tag whatever they show, so one look at them is enough."""
    return bool(verdict.settled or sample.album["stray"] or not sample.next_round())
