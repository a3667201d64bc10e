"""Cuts a roll into sessions, stretches of photos without a long pause, and tells which stand out from daily life."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from statistics import median

from eventrec.albums.places import Place, kilometres, middle, place_of
from eventrec.albums.timeline import HOUR, Timeline
from eventrec.photos.dates import DAY

MIN_PHOTOS = 4
"""Fewer photos than this are not an occasion."""
AWAY_KM = 60
"""Further from home than daily life takes one."""
DAYS_AWAY_UNSEEN = 4
"""Two sessions away from home, at most this many days apart, belong to one absence."""

_PAUSE = 3 * HOUR
_PAUSE_WITH_TRAVEL = HOUR / 2
_DAY_STARTS = 5 * HOUR
_ALWAYS_BUSY = 30
_STREAK_DAYS = 4
_MONTH_DAYS = 30
_MONTHS_AROUND = 6
_HOME_CELL_DEGREES = 0.25
_HOME_MIN_WEEKS = 3
_HOME_MIN_SPAN_WEEKS = 6


@dataclass(eq=False)
class Session:
    members: list[int]
    day: int
    """Counted by the wall clock. The small hours belong to the evening before."""
    place: Place | None
    busy: bool = False
    """It has more photos than an ordinary day of this roll."""
    from_home: float | None = None
    """Kilometres, if both this place and home are known."""

    @property
    def away(self) -> bool:
        return self.from_home is not None and self.from_home > AWAY_KM

    @property
    def at_home(self) -> bool:
        return self.from_home is not None and self.from_home <= AWAY_KM


def sessions_of(timeline: Timeline, dated: list[int]) -> list[Session]:
    """`dated` is in time order."""
    sessions = [
        session for run in timeline.split_at_gaps(dated, _PAUSE) for session in _split_at_journeys(timeline, run)
    ]
    sessions = _mark_busy(sessions)
    _measure_from_home(sessions)
    _fill_in_absences(sessions)
    return sessions


def _split_at_journeys(timeline: Timeline, run: list[int]) -> list[Session]:
    sessions: list[Session] = []
    for members in timeline.split_at_gaps(run, _PAUSE_WITH_TRAVEL):
        places = [place for index in members if (place := place_of(timeline.shots[index].capture))]
        place = middle(places) if places else None
        last = sessions[-1] if sessions else None
        if last is None or (last.place and place and kilometres(last.place, place) > AWAY_KM):
            clock = timeline.shots[members[0]].capture.taken or 0
            sessions.append(Session(members, int((clock - _DAY_STARTS) // DAY), place))
        else:
            last.members += members
            last.place = place or last.place
    return sessions


def _mark_busy(sessions: list[Session]) -> list[Session]:
    """Mark what has enough photos for an occasion. A day that has enough only as a whole becomes one session."""
    photos: Counter[int] = Counter()
    for session in sessions:
        photos[session.day] += len(session.members)

    @cache
    def unusual(month: int) -> float:
        # For someone who takes six photos every day, six photos are no occasion.
        days = range(_MONTH_DAYS * (month - _MONTHS_AROUND), _MONTH_DAYS * (month + _MONTHS_AROUND + 1))
        return min(2 * median([photos.get(day, 0) for day in days]), _ALWAYS_BUSY)

    # A little less is enough where it goes on for days, as on a holiday.
    lively = {day for day, count in photos.items() if count >= max(MIN_PHOTOS - 1, unusual(day // _MONTH_DAYS))}
    in_streak = _streaks(lively)
    marked = []
    for day, of_day in groupby(sessions, key=lambda session: session.day):
        parts = list(of_day)
        enough = max(MIN_PHOTOS, unusual(day // _MONTH_DAYS))
        for session in parts:
            session.busy = len(session.members) >= enough
        if (photos[day] >= enough or day in in_streak) and not any(session.busy for session in parts):
            places = [session.place for session in parts if session.place]
            members = [index for session in parts for index in session.members]
            parts = [Session(members, day, middle(places) if places else None, busy=True)]
        marked += parts
    return marked


def _streaks(days: set[int]) -> set[int]:
    """The days that lie in a row of such days with at most one missing."""
    windows = (days.intersection(range(day, day + _STREAK_DAYS + 1)) for day in days)
    return {day for window in windows if len(window) >= _STREAK_DAYS for day in window}


def _measure_from_home(sessions: list[Session]) -> None:
    """Home is where photos were taken in the most weeks of the surrounding year, so it follows a move."""
    visits: dict[int, dict[tuple[tuple[int, int], int], Place]] = defaultdict(dict)
    for session in sessions:
        if session.place:
            cell = (round(session.place[0] / _HOME_CELL_DEGREES), round(session.place[1] / _HOME_CELL_DEGREES))
            visits[session.day // _MONTH_DAYS][cell, session.day // 7] = session.place

    @cache
    def home(month: int) -> Place | None:
        weeks_in: dict[tuple[int, int], dict[int, Place]] = defaultdict(dict)
        for other in range(month - _MONTHS_AROUND, month + _MONTHS_AROUND + 1):
            for (cell, week), place in visits.get(other, {}).items():
                weeks_in[cell][week] = place
        # A long holiday also fills several weeks, but they lie together.
        homes = [
            weeks
            for weeks in weeks_in.values()
            if len(weeks) >= _HOME_MIN_WEEKS and max(weeks) - min(weeks) >= _HOME_MIN_SPAN_WEEKS
        ]
        return middle(list(max(homes, key=len).values())) if homes else None

    for session in sessions:
        if session.place and (centre := home(session.day // _MONTH_DAYS)):
            session.from_home = kilometres(session.place, centre)


def _fill_in_absences(sessions: list[Session]) -> None:
    """A camera without GPS was away too, between two times that the phone was."""
    located = [position for position, session in enumerate(sessions) if session.place]
    for first, second in pairwise(located):
        before, after = sessions[first], sessions[second]
        if before.away and after.away and after.day - before.day <= DAYS_AWAY_UNSEEN:
            for session in sessions[first + 1 : second]:
                session.place, session.from_home = before.place, before.from_home
