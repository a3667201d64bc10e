"""Joins what is known about albums with what their photos show."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats
from eventrec.naming.languages import TRIP
from eventrec.search.known import KnownFacts
from eventrec.search.query import Query, Term, parse
from eventrec.search.seen import PhotoEmbeddings, ScoredPhoto, real_matches

KNOWN = 0.5
"""Albums whose facts match the whole query score from this to 1. Those that needed their photos score less."""
_SCORE_PER_MARGIN, _MOST_SEEN = 2.5, 0.35
_PARTLY_KNOWN = 0.1
"""For "Lea cake": a cake in Lea's album goes before a better cake elsewhere."""
_PHOTO_WEIGHTS = (0.8, 0.1, 0.1)
"""An album scores mostly by its best photo, and a little by having more like it."""

Mask = NDArray[np.bool_]


class Hit(NamedTuple):
    id: str
    score: float


class SearchResults(NamedTuple):
    """Only real matches, the best first."""

    albums: list[Hit]
    trips: list[Hit]
    photos: list[ScoredPhoto]


def search(text: str, facts: KnownFacts, embeddings: PhotoEmbeddings | None, count: int) -> SearchResults:
    """Up to `count` of each. Without embeddings only facts are searched. They are consulted twice at most."""
    query = parse(text, facts.place_keys)
    ranker = _Ranker(query, facts)
    scores = ranker.known_scores()
    photos: list[ScoredPhoto] = []
    if embeddings and query.text.strip():
        photos = ranker.seen_beside(scores > 0, embeddings) if scores.any() else ranker.seen_instead(embeddings)
        scores = np.where(scores > 0, scores, _scores_by_photos(photos, facts))

    def hits(among: Mask) -> list[Hit]:
        rows = np.flatnonzero(among & (scores > 0))
        best = rows[np.argsort(-scores[rows], kind="stable")[:count]]
        return [Hit(facts.records[row].id, float(scores[row])) for row in best]

    return SearchResults(hits(~facts.is_trip), hits(facts.is_trip), photos[:count])


class _Ranker:
    def __init__(self, query: Query, facts: KnownFacts) -> None:
        self._query, self._facts = query, facts
        self._matches = {term: facts.match(term) for term in query.terms}
        self._conditions = _conditions(query.terms)
        if len(query.terms) == 1 and query.terms[0].is_place and not self._matching(query.terms).any():
            self._conditions = []  # "turkey", from someone who has never been there
        # An album is not always known to be a trip, and "our USA trip" must find the folder "USA".
        named = any(term.kind != TRIP and not term.is_date for term in query.terms)
        self._optional = [term for term in query.terms if named and term.kind == TRIP]
        self._required = [term for term in query.terms if term not in self._optional]

    def known_scores(self) -> Floats:
        if not self._matches:
            return np.zeros(len(self._facts.records), np.float32)
        mean = np.mean(list(self._matches.values()), axis=0)
        return np.asarray((KNOWN + (1 - KNOWN) * mean) * self._matching(self._required), np.float32)

    def seen_beside(self, known: Mask, embeddings: PhotoEmbeddings) -> list[ScoredPhoto]:
        """The known albums' most fitting photos. A single word, such as "beach", is looked for everywhere first."""
        is_one_word = len(self._required) == 1 and not self._conditions
        if is_one_word and (photos := self._showing([], embeddings)):
            return photos
        if not (album_ids := self._album_ids(known)):
            return []
        text = self._query.without(self._conditions) or self._query.text
        return _scored(embeddings.ranked(text, album_ids))

    def seen_instead(self, embeddings: PhotoEmbeddings) -> list[ScoredPhoto]:
        """No album is known to match, so photos must show what the facts leave open."""
        if self._required and self._required == self._conditions:
            return []
        known = self._best_partial_match()
        left_open = [term for term in self._required if term not in known]
        photos = self._showing(known, embeddings, _PARTLY_KNOWN) if known != self._conditions else []
        # Other weddings do not answer "wedding in Oslo", although they look much like it.
        if known == self._conditions or not all(term.follows_in for term in left_open):
            found = {photo.photo for photo in photos}
            photos += [photo for photo in self._showing(self._conditions, embeddings) if photo.photo not in found]
        return sorted(photos, key=lambda photo: -photo.score)

    def _best_partial_match(self) -> list[Term]:
        """The terms that the best record matches, of those that meet the conditions."""
        allowed = self._matching(self._conditions)
        if not self._required or not allowed.any():
            return self._conditions
        row = (np.sum([self._matches[term] for term in self._required], axis=0) * allowed).argmax()
        return [term for term in self._required if self._matches[term][row]]

    def _showing(self, known: list[Term], embeddings: PhotoEmbeddings, bonus: float = 0) -> list[ScoredPhoto]:
        """The photos that show the rest of the query, in the albums that match the known terms."""
        albums = self._matching(known) & ~self._facts.is_trip
        if not albums.any():
            return []
        text = self._query.without(known + self._optional)
        ranked = embeddings.ranked(text, self._album_ids(albums) if known else None)
        return _scored(real_matches(ranked, int(self._facts.photos[albums].sum())), bonus)

    def _matching(self, terms: Sequence[Term]) -> Mask:
        everything = np.ones(len(self._facts.records), np.bool_)
        return np.asarray(np.logical_and.reduce([everything, *(self._matches[term] > 0 for term in terms)]))

    def _album_ids(self, among: Mask) -> set[str]:
        return {self._facts.records[row].id for row in np.flatnonzero(among & ~self._facts.is_trip).tolist()}


def _conditions(terms: Sequence[Term]) -> list[Term]:
    """The terms that can only be a date or a place, as in "dinner in Turkey" but not in "roast turkey"."""
    all_facts = all(term.kind or term.is_date or term.is_place for term in terms)
    has_year = any(term.year for term in terms)
    return [
        term
        for term in terms
        if term.year
        or (term.month and has_year)
        or ((term.month or (term.is_place and not term.kind)) and (term.follows_in or all_facts))
    ]


def _scored(photos: Sequence[ScoredPhoto], bonus: float = 0) -> list[ScoredPhoto]:
    return [each._replace(score=bonus + min(max(each.score, 0) * _SCORE_PER_MARGIN, _MOST_SEEN)) for each in photos]


def _scores_by_photos(photos: Sequence[ScoredPhoto], facts: KnownFacts) -> Floats:
    """A trip scores as its best album."""
    by_album: dict[str, list[float]] = defaultdict(list)
    for photo in photos:
        by_album[photo.album_id].append(photo.score)
    scores = np.zeros(len(facts.records), np.float32)
    for album_id in by_album.keys() & facts.rows.keys():
        row = facts.rows[album_id]
        scores[row] = sum(weight * score for weight, score in zip(_PHOTO_WEIGHTS, by_album[album_id], strict=False))
        if (trip := facts.rows.get(facts.records[row].trip_id or "")) is not None:
            scores[trip] = max(scores[trip], scores[row])
    return scores
