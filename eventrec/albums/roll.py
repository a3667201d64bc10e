"""Splits a camera roll into trips, occasions and strays.

Outside the trips, busy sessions are the anchors of occasions. Time and place say how much contrast in content may lie
between two neighbouring anchors of one occasion: none, or up to a limit. Only for the latter are photos looked at. The
small sessions between joined anchors come along; those at an occasion's edge must look like it.
"""

import math
from itertools import pairwise

from eventrec.albums.content import Content
from eventrec.albums.homes import Homes
from eventrec.albums.journeys import journeys_among, legs_of
from eventrec.albums.likeness import ONE_OCCASION, Likeness
from eventrec.albums.places import AWAY_KM, kilometres_if_known
from eventrec.albums.sessions import Session, photos_of, sessions_of, whole_days
from eventrec.albums.stays import split_stay, split_trip
from eventrec.albums.subjects import Subjects, first_look
from eventrec.albums.timeline import HOUR, MIN_PHOTOS, Group, Timeline

# Limits on Likeness.contrast.
_APART = -math.inf
_DOUBTFUL = 0.05
_OPEN = ONE_OCCASION
_LIKELY = 0.12
_PER_FURTHER_DAY = 0.015
"""The more busy days follow one another, the likelier they are a trip, whose days may differ."""
_SHORT_TRIP_DAYS, _MOST_FURTHER_DAYS = 3, 4

_VENUE_KM = 2
_ANCHORS_COMPARED = 4
_LONGEST_UNPROVEN_TRIP_DAYS = 30
_HANDFUL = 6
_HANDFUL_IF_BRIEF_OR_SCATTERED = 12
_BRIEF, _SCATTERED = HOUR / 4, 3 * HOUR
_PHOTOS_PER_HANDFUL = 3

Chain = list[int]
"""Positions of anchors in the list of sessions."""


def split_roll(timeline: Timeline, dated: list[int], homes: Homes, subjects: Subjects) -> list[Group]:
    sessions = sessions_of(timeline, dated, homes)
    journeys = journeys_among(timeline, sessions, homes, subjects, every_day=False)
    legs = [timeline.sort(leg) for journey in journeys for leg in legs_of(journey, subjects)]
    groups = [group for leg in legs for group in split_trip(timeline, leg, subjects)]

    away = {session for journey in journeys for session in journey}
    roll = _Roll(whole_days(timeline, [each for each in sessions if each not in away]), subjects.content)
    occasions = [roll.sessions_in(chain) for chain in roll.occasions()]
    albums = [timeline.sort(photos_of(occasion)) for occasion in occasions]
    for album, stray in zip(albums, _are_handfuls(timeline, albums, subjects), strict=True):
        groups += [Group(album, True)] if stray else split_stay(timeline, album, subjects)
    taken = {session for occasion in occasions for session in occasion}
    return groups + [Group(session.members, True) for session in roll.sessions if session not in taken]


def _are_handfuls(timeline: Timeline, albums: list[list[int]], subjects: Subjects) -> list[bool]:
    """Too few photos are no album. Nor are a few more, if they show everyday things or nothing ties them together."""
    strays = [len(album) < MIN_PHOTOS for album in albums]
    doubtful, scattered = [], []
    for number, album in enumerate(albums):
        if MIN_PHOTOS <= len(album) < _HANDFUL_IF_BRIEF_OR_SCATTERED:
            if max(map(len, timeline.split_at_gaps(album, _SCATTERED))) < MIN_PHOTOS:
                scattered.append(number)
            elif len(album) >= _HANDFUL and timeline.instants[album[-1]] - timeline.instants[album[0]] > _BRIEF:
                continue
            doubtful.append(number)
    samples = [first_look(albums[number], _PHOTOS_PER_HANDFUL) for number in doubtful]
    for number, everyday in zip(doubtful, subjects.are_everyday(samples), strict=True):
        strays[number] = everyday
    scattered = [number for number in scattered if not strays[number]]
    for number, tag in zip(scattered, subjects.tags([albums[number] for number in scattered]), strict=True):
        strays[number] = tag is None
    return strays


class _Roll:
    def __init__(self, sessions: list[Session], content: Content) -> None:
        self.sessions = sessions
        anchors = [position for position, session in enumerate(sessions) if session.busy]
        self._limit_before = {last: _limit(sessions[first : last + 1]) for first, last in pairwise(anchors)}
        self._chains = _cut_before(anchors, {anchor for anchor, limit in self._limit_before.items() if limit == _APART})
        self._claimed = set(anchors)
        in_doubt = sorted({position for chain in self._chains for position in self._in_doubt(chain)})
        self._likeness = Likeness({position: sessions[position].members for position in in_doubt}, content)

    def _in_doubt(self, chain: Chain) -> list[int]:
        """The sessions whose content may be needed to settle this chain."""
        edges = [edge for anchor in chain for edge in self._edges([anchor], len(chain) > 1)]
        return chain + edges if edges or len(chain) > 1 else []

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
            before, after = chain[max(at - _ANCHORS_COMPARED, 0) : at], chain[at : at + _ANCHORS_COMPARED]
            excess[at] = (self._likeness.contrast(before, after) or 0) - self._limit_before[chain[at]] - allowance
        # One change raises the contrast at the links around it too, so only the peak is cut.
        return {
            chain[at]
            for at, value in enumerate(excess)
            if value > 0 and value == max(excess[max(at - _ANCHORS_COMPARED, 0) : at + _ANCHORS_COMPARED + 1])
        }

    def _nights_of_daily_life(self, chain: Chain) -> set[int]:
        """Weeks of busy days, with nothing to show that they were spent away, are a habit and not a trip."""
        if self.sessions[chain[-1]].day - self.sessions[chain[0]].day < _LONGEST_UNPROVEN_TRIP_DAYS:
            return set()
        return {second for first, second in pairwise(chain) if self.sessions[first].day != self.sessions[second].day}

    def sessions_in(self, occasion: Chain) -> list[Session]:
        """All sessions of an occasion, with the small ones just before and after it that show the same."""
        positions = occasion[-1:]
        for anchor, following in pairwise(occasion):
            between = range(anchor + 1, following)
            positions += [anchor, *(at for at in between if not self.sessions[at].is_elsewhere(self.sessions[anchor]))]
        is_trip = self.sessions[occasion[0]].day != self.sessions[occasion[-1]].day
        for edge in self._edges(occasion, is_trip):
            nearest = occasion[:_ANCHORS_COMPARED] if edge < occasion[0] else occasion[-_ANCHORS_COMPARED:]
            contrast = self._likeness.contrast(nearest, [edge])
            if contrast is not None and contrast <= _OPEN:
                positions.append(edge)
                self._claimed.add(edge)
        return [self.sessions[position] for position in positions]

    def _edges(self, occasion: Chain, is_trip: bool) -> list[int]:
        """The free sessions next to an occasion, on its own days or, for a trip, one day further."""
        edges = []
        for end, step in ((occasion[0], -1), (occasion[-1], 1)):
            anchor, position = self.sessions[end], end + step
            while 0 <= position < len(self.sessions) and position not in self._claimed:
                session = self.sessions[position]
                if abs(session.day - anchor.day) > is_trip or session.is_elsewhere(anchor):
                    break
                edges.append(position)
                position += step
        return edges


def _limit(sessions: list[Session]) -> float:
    """How much contrast may lie between the first and last of these sessions if they are one occasion."""
    first, *between, second = sessions
    days = second.day - first.day
    # One blank day is allowed, and one more day that has a few photos.
    if days > 2 + any(first.day < session.day < second.day for session in between):
        return _APART
    distance = kilometres_if_known(first.place, second.place)
    if days <= 0 and not first.is_elsewhere(second):
        return _LIKELY
    if distance > AWAY_KM and (first.away or second.away):  # they would be on a trip if they belonged together
        return _DOUBTFUL if days <= 0 else _APART
    came_home = any(session.at_home for session in sessions)
    # Near home, what lasts more than a day is a festival or a conference, at one venue and without a day off.
    if days > 2 or (came_home and (days > 1 or distance > _VENUE_KM)):
        return _DOUBTFUL
    return _OPEN


def _cut_before(chain: Chain, cuts: set[int]) -> list[Chain]:
    pieces: list[Chain] = []
    for anchor in chain:
        if anchor in cuts or not pieces:
            pieces.append([])
        pieces[-1].append(anchor)
    return pieces
