"""Decides whether a folder is as the user filed it, for one occasion, or is a camera roll that must be split."""

from collections import Counter
from statistics import median

from eventrec.albums.homes import Homes
from eventrec.albums.journeys import journeys_among
from eventrec.albums.likeness import ONE_OCCASION, Likeness
from eventrec.albums.places import AWAY_KM
from eventrec.albums.sessions import Session, photos_of, sessions_of
from eventrec.albums.stays import SHORT_STAY_DAYS, split_stay, split_trip
from eventrec.albums.subjects import Subjects, first_look
from eventrec.albums.timeline import DAYS_PER_YEAR, MIN_PHOTOS, Group, Timeline
from eventrec.photos.dates import DAY

LONGEST_PAUSE = 21 * DAY
"""The longest time without a photo inside one occasion, in a folder that was made for it."""

_UNREMARKABLE_PAUSE = 3 * DAY
_DAYS_BEYOND_DOUBT = 7
"""A folder that lasts longer than this must look like a journey, or it is a roll after all."""
_EVEN_DAYS = 0.6
"""On a journey the middling day has at least this share of the mean number of photos."""
_MISDATED_SHARE = 1 / 3
_QUIET_DAYS_SEEN = 3


def albums_as_filed(
    timeline: Timeline, dated: list[int], undated: int, homes: Homes, subjects: Subjects
) -> list[Group] | None:
    """The albums of a folder that the user sorted, or None for a camera roll. `dated` is in time order."""
    runs = timeline.split_at_gaps(dated, LONGEST_PAUSE)
    if not runs:
        return []
    main = max(runs, key=len)
    others = [run for run in runs if run is not main]
    if undated > len(dated) and all(len(run) < MIN_PHOTOS for run in runs):
        return [Group(dated, False)]  # a minority's scattered dates cannot outvote the folder
    outliers = sum(len(run) for run in others if len(run) < MIN_PHOTOS)
    if outliers > len(main) or not all(_is_misdated(timeline, run, main, subjects) for run in others):
        return None
    groups = _albums_of_one_stay(timeline, main, homes, subjects)
    if groups:
        max(groups, key=lambda group: len(group.members)).members.extend(index for run in others for index in run)
    return groups


def _albums_of_one_stay(timeline: Timeline, photos: list[int], homes: Homes, subjects: Subjects) -> list[Group] | None:
    sessions = sessions_of(timeline, photos, homes)
    days = sessions[-1].day - sessions[0].day + 1
    if days > _DAYS_BEYOND_DOUBT and _is_daily_life(sessions, days):
        return None
    # A short folder is treated much the same on a trip as at home, so that is not worth a look.
    matters = days > SHORT_STAY_DAYS or any(session.away for session in sessions)
    if matters and (journeys := journeys_among(timeline, sessions, homes, subjects, every_day=True)):
        outside = set(sessions).difference(journeys[0])
        is_placed_outside = any(session.from_home is not None for session in outside)
        if len(journeys) > 1 or is_placed_outside or (outside and not _are_alike(timeline, photos, subjects)):
            return None
        return split_trip(timeline, photos, subjects)
    if not _are_alike(timeline, photos, subjects) or _has_everyday_days(sessions, subjects):
        return None
    return split_stay(timeline, photos, subjects)


def _are_alike(timeline: Timeline, photos: list[int], subjects: Subjects) -> bool:
    """Whether the photos look the same across each pause of some days."""
    stretches = timeline.split_at_gaps(timeline.sort(photos), _UNREMARKABLE_PAUSE)
    if len(stretches) == 1:
        return True
    likeness = Likeness(dict(enumerate(stretches)), subjects.content)
    return all((likeness.contrast([at - 1], [at]) or 0) <= ONE_OCCASION for at in range(1, len(stretches)))


def _is_daily_life(sessions: list[Session], days: int) -> bool:
    """A long journey is far away, or fills its days evenly. Daily life has a few big days among quiet ones."""
    if days > DAYS_PER_YEAR:
        return True
    if distances := [session.from_home for session in sessions if session.from_home is not None]:
        return median(distances) <= AWAY_KM
    photos_by_day = Counter(session.day for session in sessions for _ in session.members).values()
    is_sparse = len(photos_by_day) < days / 7
    return is_sparse or median(photos_by_day) < sum(photos_by_day) / len(photos_by_day) * _EVEN_DAYS


def _has_everyday_days(sessions: list[Session], subjects: Subjects) -> bool:
    """Whether the days with hardly a photo, beside the full ones, show everyday things."""
    full = {session.day for session in sessions if session.busy}
    quiet = photos_of([session for session in sessions if session.day not in full])
    return bool(full and quiet) and subjects.are_everyday([first_look(quiet, _QUIET_DAYS_SEEN)])[0]


def _is_misdated(timeline: Timeline, run: list[int], main: list[int], subjects: Subjects) -> bool:
    """Whether photos far in time from the rest of their folder have a wrong date, rather than another occasion."""
    if len(run) < MIN_PHOTOS and len(run) <= _MISDATED_SHARE * len(main):
        return abs(timeline.instants[run[0]] - timeline.instants[main[0]]) > DAYS_PER_YEAR * DAY
    # A second camera whose clock was never set. One that knows its place has set its clock, too.
    cameras, main_cameras = ({timeline.shots[index].capture.camera for index in part} for part in (run, main))
    earlier = min(run, main, key=lambda part: timeline.instants[part[0]])
    unset = all(timeline.shots[index].capture.latitude is None for index in earlier)
    return unset and cameras.isdisjoint(main_cameras) and _are_alike(timeline, run + main, subjects)
