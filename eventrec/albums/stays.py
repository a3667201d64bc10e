"""Finds the occasions within a trip, or within a folder that holds a few days, and judges what remains.

Two photos of each stretch raise a suspicion. Only then are more looked at, for the recogniser to confirm it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, pairwise

from eventrec.albums.changes import differ
from eventrec.albums.extent import extent_of
from eventrec.albums.likeness import ONE_OCCASION, contrast_between
from eventrec.albums.subjects import SIGHTSEEING, TRAVEL, Subjects, are_akin
from eventrec.albums.timeline import HOUR, MIN_PHOTOS, Group, Timeline
from eventrec.recognition.sampling import FIRST_LOOK, spread_order

_PAUSE = HOUR
_LONGEST_PAUSE_IN_OCCASION = 4 * HOUR
_LONGEST_STRETCH = 4 * HOUR
_PHOTOS_PER_PROBE = 2
_PHOTOS_PER_VERDICT = 8
_CLEARLY = 0.85
_CITY_KM = 100


@dataclass(eq=False)
class _Stretch:
    members: list[int]
    day: int
    kind: str | None = None


def split_stay(timeline: Timeline, photos: list[int], subjects: Subjects, travel: bool) -> list[Group]:
    """`photos` are in time order."""
    return [group._replace(travel=travel) for group in _Stay(timeline, photos, subjects).albums()]


def split_short_stay(timeline: Timeline, photos: list[int], subjects: Subjects) -> list[Group]:
    """What the user filed together from a day or two is one occasion, unless it clearly holds two."""
    stay = _Stay(timeline, photos, subjects)
    return stay.albums() if stay.has_two_occasions() else [Group(photos, False)]


class _Stay:
    def __init__(self, timeline: Timeline, photos: list[int], subjects: Subjects) -> None:
        self._timeline, self._photos, self._subjects = timeline, photos, subjects
        self._turn = {photos[position]: turn for turn, position in enumerate(spread_order(len(photos)))}
        self._stretches = [_Stretch(members, timeline.day(members[0])) for members in _stretches(timeline, photos)]
        self._large = [stretch for stretch in self._stretches if len(stretch.members) >= MIN_PHOTOS]

    def _sample(self, stretches: Iterable[_Stretch], count: int) -> list[int]:
        """The photos that recognition would come to first if the stay remained whole."""
        return sorted((index for each in stretches for index in each.members), key=self._turn.__getitem__)[:count]

    def _suspicions(self, stretches: list[_Stretch]) -> list[str | None]:
        count = _PHOTOS_PER_PROBE if self._subjects.knows_text else FIRST_LOOK
        return self._subjects.leading_kinds([self._sample([stretch], count) for stretch in stretches])

    def has_two_occasions(self) -> bool:
        sittings = self._timeline.split_at_gaps(self._photos, _LONGEST_PAUSE_IN_OCCASION)
        large = [_Stretch(members, 0) for members in sittings if len(members) >= MIN_PHOTOS]
        if len(large) < 2:
            return False
        suspected = zip(large, self._suspicions(large), strict=True)
        return any(
            differ(self._sample([first], FIRST_LOOK), self._sample([second], FIRST_LOOK), self._subjects)
            for (first, one), (second, other) in combinations(suspected, 2)
            if one != other and not are_akin(one, other)
        )

    def albums(self) -> list[Group]:
        if len(self._stretches) == 1:
            return [Group(self._photos, False)]
        suspicions = dict(zip(self._large, self._suspicions(self._large), strict=True))
        own = self._kind_of(self._stretches)
        if own in SIGHTSEEING:
            suspected = [each for each, kind in suspicions.items() if kind and kind not in TRAVEL]
        else:
            suspected = [each for each, kind in suspicions.items() if kind and not are_akin(kind, own)]
            suspected = [each for each in suspected if suspicions[each] not in SIGHTSEEING]
        tags = self._subjects.tags([self._sample([each], _PHOTOS_PER_VERDICT) for each in suspected], _CLEARLY)
        for stretch, tag in zip(suspected, tags, strict=True):
            stretch.kind = None if tag in SIGHTSEEING or tag == own else tag
        occasions = self._occasions()
        rest = [stretch for stretch in self._stretches if stretch.kind is None]
        groups = [Group(_members(occasion), False) for occasion in occasions]
        if rest:
            kind = self._kind_of(rest) if occasions else own
            mixed = kind is None or (kind not in TRAVEL and any(are_akin(kind, each[0].kind) for each in occasions))
            groups.append(Group(_members(rest), len(_members(rest)) < MIN_PHOTOS, mixed))
        return groups

    def _kind_of(self, stretches: list[_Stretch]) -> str | None:
        """The kind that fits throughout. Days count alike, so that one busy day does not speak for the others."""
        days: dict[int, list[_Stretch]] = {}
        for stretch in stretches:
            days.setdefault(stretch.day, []).append(stretch)
        parts = list(days.values()) if len(days) > 1 else [[stretch] for stretch in stretches]
        count = max(_PHOTOS_PER_PROBE, -(-FIRST_LOOK // len(parts)))
        samples = [self._sample(parts[at], count) for at in sorted(spread_order(len(parts))[:_PHOTOS_PER_VERDICT])]
        (kind,) = self._subjects.tags([[index for sample in samples for index in sample]])
        if kind == "city-trip":
            extent = extent_of([self._timeline.shots[index].capture for index in _members(stretches)])
            return kind if (extent.distance_km or 0) <= _CITY_KM else None
        if kind is None or kind in SIGHTSEEING or not self._subjects.knows_text:
            return kind
        shown = self._subjects.leading_kinds(samples)
        agree = sum(each == kind or (kind in TRAVEL and are_akin(each, kind)) for each in shown)
        contradict = sum(each is not None and not are_akin(each, kind) for each in shown)
        enough = agree > contradict if kind in TRAVEL else 2 * agree > len(shown)
        return kind if enough else None

    def _occasions(self) -> list[list[_Stretch]]:
        """Let each confirmed stretch take in its neighbours that show the same, and join those of one kind."""
        for seed in [stretch for stretch in self._stretches if stretch.kind]:
            at = self._stretches.index(seed)
            for side in (self._stretches[at::-1], self._stretches[at:]):
                for last, neighbour in pairwise(side):
                    if neighbour.kind or not self._adjoin(last, neighbour) or not self._continues(seed, neighbour):
                        break
                    neighbour.kind = seed.kind
        occasions: list[list[_Stretch]] = []
        for before, stretch in zip([None, *self._stretches], self._stretches, strict=False):
            if stretch.kind and before and self._is_one_occasion(before, stretch):
                occasions[-1].append(stretch)
            elif stretch.kind:
                occasions.append([stretch])
        return occasions

    def _is_one_occasion(self, first: _Stretch, second: _Stretch) -> bool:
        if first.kind == second.kind:
            return second.day - first.day <= 1
        return are_akin(first.kind, second.kind) and self._adjoin(first, second)

    def _adjoin(self, one: _Stretch, other: _Stretch) -> bool:
        instants = self._timeline.instants
        pause = max(instants[a.members[0]] - instants[b.members[-1]] for a, b in ((one, other), (other, one)))
        return one.day == other.day or pause <= _LONGEST_PAUSE_IN_OCCASION

    def _continues(self, seed: _Stretch, neighbour: _Stretch) -> bool:
        look, sample = self._subjects.content.embeddings, self._sample([neighbour], MIN_PHOTOS)
        (kind,) = self._subjects.leading_kinds([sample])
        if kind and (kind in TRAVEL) == (seed.kind in TRAVEL) and are_akin(kind, seed.kind):
            return True
        alike = contrast_between(look(self._sample([seed], _PHOTOS_PER_VERDICT)), look(sample)) <= ONE_OCCASION
        return alike and kind not in TRAVEL


def _members(stretches: list[_Stretch]) -> list[int]:
    return [index for stretch in stretches for index in stretch.members]


def _stretches(timeline: Timeline, photos: list[int]) -> list[list[int]]:
    """Cut at pauses, but keep scattered photos together, and cut hours of shooting at their longest pause."""
    stretches: list[list[int]] = []
    for sitting in timeline.split_at_gaps(photos, _LONGEST_PAUSE_IN_OCCASION):
        scattered = False
        for run in timeline.split_at_gaps(sitting, _PAUSE):
            if scattered and len(run) < MIN_PHOTOS:
                stretches[-1] += run
            else:
                stretches += _shortened(timeline, run)
            scattered = len(run) < MIN_PHOTOS
    return stretches


def _shortened(timeline: Timeline, run: list[int]) -> list[list[int]]:
    times = [timeline.instants[index] for index in run]
    if len(run) < 4 * MIN_PHOTOS or times[-1] - times[0] <= _LONGEST_STRETCH:
        return [run]
    margin = max(MIN_PHOTOS, len(run) // 8)
    cut = max(range(margin, len(run) - margin + 1), key=lambda at: times[at] - times[at - 1])
    return _shortened(timeline, run[:cut]) + _shortened(timeline, run[cut:])
