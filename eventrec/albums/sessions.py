"""Cuts a roll into sessions, stretches of photos without a long pause, and tells which were away from home."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from statistics import median

from eventrec.albums.places import Place, kilometres, middle, place_of
from eventrec.albums.timeline import HOUR, Timeline
from eventrec.photos.dates import DAY

MIN_PHOTOS = 4
"""Fewer photos than this are not an occasion."""
AWAY_KM = 60
"""Further from home than daily life takes one."""

_PAUSE = 3 * HOUR
_DAY_STARTS = 5 * HOUR
_MONTH = 30 * DAY
_MONTHS_AROUND = 6
_HOME_CELL_DEGREES = 0.25
_HOME_MIN_WEEKS = 3


@dataclass
class Session:
    members: list[int]
    start: float
    end: float
    day: int
    """Counted by the wall clock. The small hours belong to the evening before."""
    place: Place | None
    busy: bool = False
    """It has more photos than an ordinary day of this roll."""
    home: Place | None = None

    @property
    def away(self) -> bool | None:
        return None if self.place is None or self.home is None else kilometres(self.place, self.home) > AWAY_KM


def sessions_of(timeline: Timeline, dated: list[int]) -> list[Session]:
    sessions = [_session(timeline, run) for run in timeline.split_at_gaps(dated, _PAUSE)]
    _mark_busy(sessions)
    _find_homes(sessions)
    return sessions


def _session(timeline: Timeline, members: list[int]) -> Session:
    places = [place for index in members if (place := place_of(timeline.shots[index].capture))]
    day = int(((timeline.shots[members[0]].capture.taken or 0) - _DAY_STARTS) // DAY)
    start, end = timeline.instants[members[0]], timeline.instants[members[-1]]
    return Session(members, start, end, day, middle(places) if places else None)


def _mark_busy(sessions: list[Session]) -> None:
    """For someone who takes six photos every day, six photos are no occasion."""
    photos_by_day: Counter[int] = Counter()
    for session in sessions:
        photos_by_day[session.day] += len(session.members)

    @cache
    def usual(month: int) -> float:
        days = range(30 * (month - _MONTHS_AROUND), 30 * (month + _MONTHS_AROUND + 1))
        return median(photos_by_day.get(day, 0) for day in days)

    for session in sessions:
        count = len(session.members)
        session.busy = count >= MIN_PHOTOS and count >= min(2 * usual(session.day // 30), 30)


def _find_homes(sessions: list[Session]) -> None:
    """Home is where photos were taken in the most weeks of the surrounding year, so it follows a move."""
    visits: dict[int, dict[tuple[tuple[int, int], int], Place]] = defaultdict(dict)
    for session in sessions:
        if session.place:
            cell = (round(session.place[0] / _HOME_CELL_DEGREES), round(session.place[1] / _HOME_CELL_DEGREES))
            visits[int(session.start // _MONTH)][cell, session.day // 7] = session.place

    @cache
    def home(month: int) -> Place | None:
        around: dict[tuple[tuple[int, int], int], Place] = {}
        for other in range(month - _MONTHS_AROUND, month + _MONTHS_AROUND + 1):
            around |= visits.get(other, {})
        ((best, weeks),) = Counter(cell for cell, _ in around).most_common(1)
        return (
            middle([place for (cell, _), place in around.items() if cell == best]) if weeks >= _HOME_MIN_WEEKS else None
        )

    for session in sessions:
        if session.place:
            session.home = home(int(session.start // _MONTH))
