"""Finds the stays away from home in a list of stops, following each camera's own track."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from eventrec.albums.homes import Homes, kilometres_from_home
from eventrec.albums.places import AWAY_KM, Place, kilometres, kilometres_if_known
from eventrec.albums.timeline import MIN_PHOTOS, day_of

_DAY_TRIP_KM = 200
_NO_DAY_TRIP_KM = 600
_FLIGHT_KM = 1000
_TOGETHER_KM = 300
"""Two cameras that are further apart on the same days are on different trips."""
_ON_THE_WAY_KM = 20
_MOVE_KM = 30
_MOVES_PER_TOUR = 3
_DAYS_PER_PLACE = 2
_PHOTOS_IN_PASSING = 6
"""With more photos than this, something at home on the day of departure or return is an occasion of its own."""

# The most days from one photo of a trip to the next.
_DAYS_UNSEEN = 4
_DAYS_UNSEEN_AFTER_FLIGHT = 10
_DAYS_UNSEEN_WITHOUT_PLACE = 3


class Stop(NamedTuple):
    """Some photos by one camera at one time and place."""

    taken: float
    camera: str
    place: Place | None
    photos: int
    travel: bool
    """They look like travel. This counts only where the distance from home is unknown."""

    @property
    def is_anonymous(self) -> bool:
        """Beside photos that name a camera or a place, these were received."""
        return not self.camera and self.place is None


@dataclass(eq=False)
class _Absence:
    stops: list[int]
    """In time order."""
    cameras: set[str]
    located: int
    """The last stop that has a place, or else the first."""
    returned: set[str] = field(default_factory=set)
    """The cameras that have been at home since."""


def find_absences(stops: Sequence[Stop], homes: Homes) -> list[list[int]]:
    """The stops of each trip, by index. `stops` are in time order."""
    tracks = _Tracks(stops, homes)
    trips = [absence for absence in tracks.absences() if tracks.has_a_night(absence)]
    claimed = {stop for trip in trips for stop in trip.stops}
    for trip in trips:
        along = [stop for stop in tracks.taken_along(trip) if stop not in claimed]
        claimed.update(along)
        trip.stops += along
    return sorted(sorted(trip.stops) for trip in trips)


class _Tracks:
    def __init__(self, stops: Sequence[Stop], homes: Homes) -> None:
        self._stops = stops
        self._days = [day_of(stop.taken) for stop in stops]
        self._from_home = [
            kilometres_from_home(homes, day, stop.place) for day, stop in zip(self._days, stops, strict=True)
        ]
        self._at_home = [distance is not None and distance <= AWAY_KM for distance in self._from_home]
        self._days_at_home = {day for day, at_home in zip(self._days, self._at_home, strict=True) if at_home}
        days_with_camera = {day for day, stop in zip(self._days, stops, strict=True) if not stop.is_anonymous}
        touring = set() if homes else self._touring()
        self._away = []
        for at, (stop, day, distance) in enumerate(zip(stops, self._days, self._from_home, strict=True)):
            seems_away = (stop.travel or at in touring) and not (stop.is_anonymous and day in days_with_camera)
            self._away.append(seems_away if distance is None else distance > AWAY_KM)

    def _touring(self) -> set[int]:
        """Where no home is known: the stops of a camera that moves on to new places day after day."""
        tracks: dict[str, list[tuple[int, Place]]] = defaultdict(list)
        for at, stop in enumerate(self._stops):
            if stop.place:
                tracks[stop.camera].append((at, stop.place))
        touring: set[int] = set()
        for track in tracks.values():
            tours: list[list[tuple[int, Place]]] = []
            for (before, origin), (after, place) in pairwise(track):
                if self._days[after] - self._days[before] <= _DAYS_UNSEEN and kilometres(origin, place) > _MOVE_KM:
                    if not tours or self._days[after] - self._days[tours[-1][-1][0]] > _DAYS_UNSEEN:
                        tours.append([(before, origin)])
                    tours[-1].append((after, place))
            for tour in tours:
                new: list[Place] = []
                for _, place in tour:
                    if len(new) <= _MOVES_PER_TOUR and all(kilometres(place, seen) > _MOVE_KM for seen in new):
                        new.append(place)
                if len(new) > _MOVES_PER_TOUR:
                    # The first and the last place have had their days too.
                    days = range(
                        self._days[tour[0][0]] - _DAYS_PER_PLACE, self._days[tour[-1][0]] + _DAYS_PER_PLACE + 1
                    )
                    touring.update(at for at, _ in track if self._days[at] in days)
        return touring

    def absences(self) -> list[_Absence]:
        found: dict[_Absence, None] = {}
        recent: list[_Absence] = []
        for at, stop in enumerate(self._stops):
            if self._at_home[at]:
                for absence in recent:
                    absence.returned.add(stop.camera)
            elif self._away[at]:
                day = self._days[at]
                recent = [each for each in recent if day - self._days[each.stops[-1]] <= _DAYS_UNSEEN_AFTER_FLIGHT]
                absence, *others = [each for each in recent if self._continues(each, at)] or [_Absence([], set(), at)]
                if not absence.stops:
                    found[absence] = None
                    recent.append(absence)
                for other in others:  # two cameras have met
                    absence.stops = sorted(absence.stops + other.stops)
                    absence.cameras |= other.cameras
                    recent.remove(other)
                    del found[other]
                absence.stops.append(at)
                absence.cameras.add(stop.camera)
                absence.returned.discard(stop.camera)
                absence.located = at if stop.place else absence.located
        return list(found)

    def _continues(self, absence: _Absence, at: int) -> bool:
        stop, days = self._stops[at], self._days[at] - self._days[absence.stops[-1]]
        distance = kilometres_if_known(self._stops[absence.located].place, stop.place)
        before, now = self._from_home[absence.located], self._from_home[at]
        nearer, further = sorted((before or 0, now or 0))
        if stop.camera not in absence.cameras and (stop.is_anonymous or distance > max(_TOGETHER_KM, nearer)):
            return False
        if absence.returned >= absence.cameras or stop.camera in absence.returned & absence.cameras:
            # Nobody comes home from so far for an evening: two phones of one model share a name.
            return days <= 1 + (nearer > _FLIGHT_KM) and nearer > _TOGETHER_KM and distance < nearer / 2
        if before is None or now is None:
            return days <= (_DAYS_UNSEEN if stop.place else _DAYS_UNSEEN_WITHOUT_PLACE)
        if further < _DAY_TRIP_KM and days:
            stayed = distance <= _MOVE_KM and self.has_a_night(absence)
            return distance < further and days <= (_DAYS_UNSEEN if stayed else 1)
        if nearer < _DAY_TRIP_KM and distance > further:  # the way leads past home
            return days == 0
        return days <= (_DAYS_UNSEEN_AFTER_FLIGHT if nearer > max(_FLIGHT_KM, distance) else _DAYS_UNSEEN)

    def has_a_night(self, absence: _Absence) -> bool:
        # Photos that only look like travel, on a day when another camera was at home, show an outing.
        sure = (at for at in absence.stops if self._stops[at].place or self._days[at] not in self._days_at_home)
        if len({self._days[at] for at in sure}) > 1:
            return True
        far = (at for at in absence.stops if (self._from_home[at] or 0) > _NO_DAY_TRIP_KM)
        return sum(self._stops[at].photos for at in far) >= MIN_PHOTOS

    def taken_along(self, trip: _Absence) -> list[int]:
        """The stops that prove nothing by themselves: those without a place, and those on leaving and coming back."""
        start, end = trip.stops[0], trip.stops[-1]
        first, last = self._days[start], self._days[end]
        around = range(bisect_left(self._days, first - 1), bisect_right(self._days, last + 1))
        stayed = {self._stops[at].camera for at in around if self._at_home[at] and first <= self._days[at] <= last}
        places = {self._stops[at].place for at in trip.stops} - {None}
        flown = (self._from_home[trip.located] or 0) > _FLIGHT_KM
        along = []
        for at in around:
            stop, during = self._stops[at], first <= self._days[at] <= last
            travelled, in_passing = stop.camera in trip.cameras, stop.photos <= _PHOTOS_IN_PASSING
            if self._at_home[at]:
                on_the_way = (self._from_home[at] or 0) > _ON_THE_WAY_KM
                fits = (in_passing or on_the_way) if during else (in_passing and on_the_way and flown)
                belongs = travelled and fits and not start < at < end
            elif not during:
                belongs = travelled and in_passing and flown and stop.place is None
            elif stop.place and places:
                belongs = travelled or any(kilometres_if_known(stop.place, place) <= AWAY_KM for place in places)
            else:
                belongs = travelled or not (stop.is_anonymous or stop.camera in stayed)
            if belongs:
                along.append(at)
        return along
