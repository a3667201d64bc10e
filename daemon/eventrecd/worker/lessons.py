"""Answers → recognition: turns labelled albums into a fitted recogniser."""

import sqlite3
from collections import Counter
from functools import cached_property

from eventrec.recognition.evidence import LabelledAlbum
from eventrec.recognition.recogniser import Recogniser
from eventrecd.store.answers import Answer
from eventrecd.store.index import Row, digest
from eventrecd.worker.embedding import embed_files
from eventrecd.worker.samples import Sample
from eventrecd.worker.workshop import Workshop

PHOTOS_A_LESSON = 24
LESSONS_AN_EVENT = 25
"""More teach little, and a library full of keywords would otherwise have to be embedded before its first tag."""


class Teacher:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._albums = self._labelled_albums()

    @cached_property
    def key(self) -> str:
        """Changes with anything that could change the model's verdict on an album whose photos have not changed."""
        shop = self._shop
        lessons = [(album["members"], album["label"], album["answer_id"]) for album in self._albums]
        return digest(shop.backbone_key, shop.settings.threshold, shop.catalogue, lessons).hex()

    def recogniser(self, method: str, *, may_embed: bool) -> Recogniser:
        """Without `may_embed`, the lessons are what happens to be stored, and the next job fits anew."""
        key = self.key if may_embed else f"{self.key} as stored"
        return self._shop.models.recogniser(method, self._shop.catalogue, key, lambda: self._lessons(may_embed))

    def _labelled_albums(self) -> list[sqlite3.Row]:
        """The latest answers come first, then albums labelled by keywords."""
        taken: Counter[str] = Counter()
        albums = []
        for album in self._shop.index.rows("SELECT * FROM albums WHERE label IS NOT NULL ORDER BY answer_id DESC, id"):
            taken[album["label"]] += 1
            if taken[album["label"]] <= LESSONS_AN_EVENT:
                albums.append(album)
        return albums

    def _lessons(self, may_embed: bool) -> list[LabelledAlbum]:
        shop, lessons = self._shop, []
        for album in reversed(self._albums):
            answer = shop.answer_files.get(album["answer_id"]) if album["answer_id"] else None
            sample = Sample.stored(shop, album)
            shots = _teaching_shots(sample, answer)
            if may_embed:
                sample.vectors |= embed_files(
                    shop, [shot for shot in shots if shot["fingerprint"] not in sample.vectors]
                )
            if shots := sample.embedded(shots):
                typical, irrelevant = (answer.typical, answer.irrelevant) if answer else ((), ())
                lessons.append(
                    LabelledAlbum(
                        sample.evidence(shots), album["label"], _rows(shots, typical), _rows(shots, irrelevant)
                    )
                )
        return lessons


def _teaching_shots(sample: Sample, answer: Answer | None) -> list[Row]:
    rest = sample.shots[PHOTOS_A_LESSON:]
    return sample.shots[:PHOTOS_A_LESSON] + [rest[row] for row in _rows(rest, answer.typical if answer else ())]


def _rows(shots: list[Row], marked: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(row for row, shot in enumerate(shots) if shot["fingerprint"].hex() in marked) if marked else ()
