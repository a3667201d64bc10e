"""Splits a camera roll into occasions and strays.

Sessions that are busy or away from home are the anchors of occasions. Time and place say how much contrast in content
may lie between two neighbouring anchors of one occasion: any, none, or up to a limit. Only for the last are photos
looked at. The small sessions between joined anchors come along; those at an occasion's edge must look like it.
"""

import math
from itertools import pairwise

from eventrec.albums.likeness import ONE_OCCASION, Likeness, Look
from eventrec.albums.places import kilometres
from eventrec.albums.sessions import AWAY_KM, DAYS_AWAY_UNSEEN, MIN_PHOTOS, Session, sessions_of
from eventrec.albums.timeline import Group, Timeline

# Limits on Likeness.contrast.
_APART, _TOGETHER = -math.inf, math.inf
_DOUBTFUL = 0.05
_OPEN = ONE_OCCASION
_LIKELY = 0.12
_PER_FURTHER_DAY = 0.015
"""The more busy days follow one another, the likelier they are a trip, whose days may differ."""
_SHORT_TRIP_DAYS, _MOST_FURTHER_DAYS = 3, 4

_DAY_TRIP_KM = 200
_VENUE_KM = 2
_ANCHORS_COMPARED = 4
_LONGEST_UNPROVEN_TRIP_DAYS = 60

Chain = list[int]
"""Positions of anchors in the list of sessions."""


def split_roll(timeline: Timeline, dated: list[int], look: Look) -> list[Group]:
    roll = _Roll(sessions_of(timeline, dated), look)
    spans = [roll.with_edges(occasion) for occasion in roll.occasions()]
    taken = {position for span in spans for position in span}
    groups = [[index for position in span for index in roll.sessions[position].members] for span in spans]
    return [Group(members, len(members) < MIN_PHOTOS) for members in groups] + [
        Group(session.members, True) for position, session in enumerate(roll.sessions) if position not in taken
    ]


class _Roll:
    def __init__(self, sessions: list[Session], look: Look) -> None:
        self.sessions = sessions
        anchors = [position for position, session in enumerate(sessions) if session.busy or session.away]
        self._limit_before = {second: _limit(sessions[first : second + 1]) for first, second in pairwise(anchors)}
        self._chains = _cut_before(anchors, {anchor for anchor, limit in self._limit_before.items() if limit == _APART})
        self._claimed = set(anchors)
        in_doubt = sorted({position for chain in self._chains for position in self._in_doubt(chain)})
        self._likeness = Likeness({position: sessions[position].members for position in in_doubt}, look)

    def _in_doubt(self, chain: Chain) -> set[int]:
        """The sessions whose content may be needed to settle this chain."""
        needed: set[int] = set()
        for at, anchor in enumerate(chain):
            edges = self._edges([anchor], len(chain) > 1)
            if at and self._limit_before[anchor] == _TOGETHER:
                edges = [edge for edge in edges if edge > anchor]
            if at + 1 < len(chain) and self._limit_before[chain[at + 1]] == _TOGETHER:
                edges = [edge for edge in edges if edge < anchor]
            if edges:
                needed.update(edges, [anchor])
            if at and self._limit_before[anchor] != _TOGETHER:
                needed.update(chain[max(at - _ANCHORS_COMPARED, 0) : at + _ANCHORS_COMPARED])
        return needed

    def occasions(self) -> list[Chain]:
        """Cut chains where the content changes most, until what remains is within its limits."""
        done: list[Chain] = []
        pending = list(self._chains)
        while pending:
            chain = pending.pop()
            cuts = self._sharpest_changes(chain) or self._nights_of_daily_life(chain)
            if cuts:
                pending += _cut_before(chain, cuts)
            else:
                done.append(chain)
                self._claimed.update(range(chain[0], chain[-1]))
        return sorted(done)

    def _sharpest_changes(self, chain: Chain) -> set[int]:
        days = len({self.sessions[anchor].day for anchor in chain})
        allowance = _PER_FURTHER_DAY * min(max(days - _SHORT_TRIP_DAYS, 0), _MOST_FURTHER_DAYS)
        excess = [0.0] * len(chain)
        for at in range(1, len(chain)):
            limit = self._limit_before[chain[at]]
            if limit != _TOGETHER:
                before, after = chain[max(at - _ANCHORS_COMPARED, 0) : at], chain[at : at + _ANCHORS_COMPARED]
                excess[at] = (self._likeness.contrast(before, after) or 0) - limit - allowance
        # One change raises the contrast at the links around it too, so only the peak is cut.
        return {
            chain[at]
            for at, value in enumerate(excess)
            if value > 0 and value == max(excess[max(at - _ANCHORS_COMPARED, 0) : at + _ANCHORS_COMPARED + 1])
        }

    def _nights_of_daily_life(self, chain: Chain) -> set[int]:
        """Months of busy days, with nothing to show that they were spent away, are a habit and not a trip."""
        anchors = [self.sessions[anchor] for anchor in chain]
        if anchors[-1].day - anchors[0].day <= _LONGEST_UNPROVEN_TRIP_DAYS or any(anchor.away for anchor in anchors):
            return set()
        return {second for first, second in pairwise(chain) if self.sessions[first].day != self.sessions[second].day}

    def with_edges(self, occasion: Chain) -> list[int]:
        """All sessions of an occasion, with the small ones just before and after it that show the same."""
        positions = list(range(occasion[0], occasion[-1] + 1))
        is_trip = self.sessions[occasion[0]].day != self.sessions[occasion[-1]].day
        for edge in self._edges(occasion, is_trip):
            nearest = occasion[:_ANCHORS_COMPARED] if edge < occasion[0] else occasion[-_ANCHORS_COMPARED:]
            contrast = self._likeness.contrast(nearest, [edge])
            if contrast is not None and contrast <= _OPEN:
                positions.append(edge)
                self._claimed.add(edge)
        return positions

    def _edges(self, occasion: Chain, is_trip: bool) -> list[int]:
        """The free sessions next to an occasion, on its own days or, for a trip, one day further."""
        edges = []
        for end, step in ((occasion[0], -1), (occasion[-1], 1)):
            anchor, position = self.sessions[end], end + step
            while 0 <= position < len(self.sessions) and position not in self._claimed:
                session = self.sessions[position]
                if abs(session.day - anchor.day) > is_trip or _kilometres_between(anchor, session) > AWAY_KM:
                    break
                edges.append(position)
                position += step
        return edges


def _limit(sessions: list[Session]) -> float:
    """How much contrast may lie between the first and last of these sessions if they are one occasion."""
    first, *between, second = sessions
    days = second.day - first.day
    distance = _kilometres_between(first, second)
    came_home = any(session.at_home for session in sessions)
    if (first.away or second.away) and came_home:
        return _DOUBTFUL if days == 0 else _APART
    if first.away and second.away and days <= DAYS_AWAY_UNSEEN:
        out, back = first.from_home or 0, second.from_home or 0
        home_is_nearer = min(out, back) < distance
        may_be_day_trips = max(out, back) < _DAY_TRIP_KM and (distance > AWAY_KM or days > 1)
        return _OPEN if home_is_nearer or may_be_day_trips else _TOGETHER
    # One blank day is allowed, and one more day that has a few photos.
    if days > 2 + any(first.day < session.day < second.day for session in between):
        return _APART
    if days <= 0 and distance <= AWAY_KM:
        return _LIKELY
    # Near home, what lasts more than a day is a festival or a conference, at one venue and without a day off.
    if days > 2 or (came_home and (days > 1 or distance > _VENUE_KM)):
        return _DOUBTFUL
    return _OPEN


def _kilometres_between(first: Session, second: Session) -> float:
    """Zero unless both places are known."""
    return kilometres(first.place, second.place) if first.place and second.place else 0


def _cut_before(chain: Chain, cuts: set[int]) -> list[Chain]:
    pieces: list[Chain] = []
    for anchor in chain:
        if anchor in cuts or not pieces:
            pieces.append([])
        pieces[-1].append(anchor)
    return pieces
