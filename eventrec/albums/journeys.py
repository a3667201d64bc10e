"""Finds which sessions of one scope were spent on a trip."""

from collections import defaultdict
from itertools import pairwise

from eventrec.albums.absences import Stop, find_absences
from eventrec.albums.changes import differ
from eventrec.albums.homes import Homes, kilometres_from_home
from eventrec.albums.places import kilometres_if_known
from eventrec.albums.sessions import Session, photos_of
from eventrec.albums.subjects import CLEAR_TRAVEL, Subjects, first_look
from eventrec.albums.timeline import MIN_PHOTOS, Timeline, runs_of

_PHOTOS_PER_DAY = 2
_DAYS_APART = 3
_ENOUGH_TRAVEL = 0.5
"""The least sum of the days' travel scores."""
_DAYS_PER_SIDE = 3


def journeys_among(
    timeline: Timeline, sessions: list[Session], homes: Homes, subjects: Subjects, every_day: bool
) -> list[list[Session]]:
    """Content is asked only where place says nothing, and only about lively days unless `every_day` is set."""
    located = {session.day for session in sessions if session.place and homes}
    unplaced = [session for session in sessions if session.day not in located]
    travel = _days_of_travel(unplaced, subjects, every_day)
    stops = sorted(
        (
            (timeline.clock(session.members[0]), camera, at)
            for at, session in enumerate(sessions)
            for camera in session.cameras
        )
    )
    absences = find_absences(
        [
            Stop(taken, camera, sessions[at].place, len(sessions[at].members), sessions[at].day in travel)
            for taken, camera, at in stops
        ],
        homes,
    )
    journey_of = {stops[stop][2]: number for number, absence in enumerate(absences) for stop in absence}
    journeys: dict[int, list[Session]] = defaultdict(list)
    for at, number in sorted(journey_of.items()):
        journeys[number].append(sessions[at])
    return list(journeys.values())


def _by_day(sessions: list[Session]) -> dict[int, list[int]]:
    photos: dict[int, list[int]] = defaultdict(list)
    for session in sessions:
        photos[session.day] += session.members
    return photos


def _days_of_travel(sessions: list[Session], subjects: Subjects, every_day: bool) -> set[int]:
    photos = _by_day(sessions)
    lively = sorted({session.day for session in sessions if session.lively or every_day})
    runs = [run for run in runs_of(lively, _DAYS_APART) if len(run) > 2 or run[-1] - run[0] == 1]
    if not runs:
        return set()
    count = _PHOTOS_PER_DAY if subjects.knows_text else MIN_PHOTOS

    def scores_of(days: list[int]) -> dict[int, float]:
        return dict(zip(days, subjects.travel([first_look(photos[day], count) for day in days]), strict=True))

    scores = scores_of([day for run in runs for day in run])
    travel = {day for run in runs for span in _spans_of_travel(run, scores) for day in range(span[0], span[-1] + 1)}
    # Two photos miss much, so each day next to a trip is given a closer look.
    count, tried = 2 * count, set[int]()
    while beside := sorted({day + step for day in travel for step in (-1, 1)}.intersection(photos) - travel - tried):
        tried.update(beside)
        travel.update(day for day, score in scores_of(beside).items() if score > 0)
    return travel


def _spans_of_travel(days: list[int], scores: dict[int, float]) -> list[list[int]]:
    """The row of days with the highest total score, and likewise before and after it."""
    best, total, start = (0.0, 0, 0), 0.0, 0
    for at, day in enumerate(days):
        if total <= 0:
            total, start = 0, at
        total += scores[day]
        best = max(best, (total, start, at + 1))
    total, start, stop = best
    if total < _ENOUGH_TRAVEL:
        return []
    span = days[start:stop]
    # One outing is no trip, however clear, and nor is one beside a day that shows nothing.
    is_trip = sum(scores[day] >= CLEAR_TRAVEL for day in span) >= 2
    return [*_spans_of_travel(days[:start], scores), *[span] * is_trip, *_spans_of_travel(days[stop:], scores)]


def legs_of(journey: list[Session], homes: Homes, subjects: Subjects) -> list[list[int]]:
    """The photos of each part of a trip that is a holiday of its own, such as a ski week and then a beach week."""
    legs = [journey[:1]]
    for before, after in pairwise(journey):
        from_home = (kilometres_from_home(homes, each.day, each.place) for each in (before, after))
        nearer = min(distance or 0 for distance in from_home)
        if 0 < nearer < kilometres_if_known(before.place, after.place) and before.busy and after.busy:
            legs.append([])
        legs[-1].append(after)
    return [part for leg in legs for part in _cut_at_change(leg, subjects)]


def _cut_at_change(leg: list[Session], subjects: Subjects) -> list[list[int]]:
    """Without places, only content can tell that one holiday has followed another."""
    days = list(_by_day(leg).values())
    if len(days) < 4 or any(session.place for session in leg):
        return [photos_of(leg)]
    samples = [first_look(photos, _PHOTOS_PER_DAY) for photos in days]
    for at in range(2, len(days) - 1):
        sides = samples[max(at - _DAYS_PER_SIDE, 0) : at], samples[at : at + _DAYS_PER_SIDE]
        before, after = ([index for sample in side for index in sample] for side in sides)
        if differ(before, after, subjects):
            return [[index for photos in part for index in photos] for part in (days[:at], days[at:])]
    return [photos_of(leg)]
