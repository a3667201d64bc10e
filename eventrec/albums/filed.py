"""Decides whether a folder is as the user filed it, for one occasion, or is a camera roll that must be split."""

from collections import Counter
from statistics import median

from eventrec.albums.likeness import ONE_OCCASION, Likeness, Look
from eventrec.albums.scope import Intent
from eventrec.albums.sessions import MIN_PHOTOS, sessions_of
from eventrec.albums.timeline import Timeline
from eventrec.photos.dates import DAY

LONGEST_PAUSE = 21 * DAY
"""The longest time without a photo inside one occasion, in a folder that was made for it."""

_UNREMARKABLE_PAUSE = 3 * DAY
_DAYS_BEYOND_DOUBT = {Intent.OCCASION: 60, Intent.UNCLEAR: 7}
"""A folder that lasts longer than this must look like a journey, or it is a roll after all."""
_EVEN_DAYS = 0.6
"""On a journey the middling day has at least this share of the mean number of photos."""
_MISDATED_SHARE = 1 / 3
_YEAR = 366 * DAY


def albums_as_filed(
    timeline: Timeline, dated: list[int], undated: int, intent: Intent, look: Look
) -> list[list[int]] | None:
    """The albums of a folder that the user sorted, or None for a camera roll. `dated` is in time order."""
    if intent is Intent.ROLL:
        return None
    runs = timeline.split_at_gaps(dated, LONGEST_PAUSE)
    if not runs:
        return []
    if any(_is_daily_life(timeline, run, intent) for run in runs):
        return None
    main = max(runs, key=len)
    others = [run for run in runs if run is not main]
    if undated > len(dated) and all(len(run) < MIN_PHOTOS for run in others):
        return [dated]  # a minority's scattered dates cannot outvote the folder
    outliers = sum(len(run) for run in others if len(run) < MIN_PHOTOS)
    is_one = outliers <= len(main) and all(_is_misdated(timeline, run, main, intent) for run in others)
    if intent is Intent.OCCASION:
        return [dated] if is_one else runs
    return [dated] if is_one and _looks_like_one(timeline.split_at_gaps(main, _UNREMARKABLE_PAUSE), look) else None


def _looks_like_one(stretches: list[list[int]], look: Look) -> bool:
    if len(stretches) == 1:
        return True
    likeness = Likeness(dict(enumerate(stretches)), look)
    return all((likeness.contrast([at - 1], [at]) or 0) <= ONE_OCCASION for at in range(1, len(stretches)))


def _is_daily_life(timeline: Timeline, run: list[int], intent: Intent) -> bool:
    """A long journey moves on, or fills its days evenly. Daily life has a home, and a few big days among quiet ones."""
    days = (timeline.instants[run[-1]] - timeline.instants[run[0]]) / DAY
    if days <= _DAYS_BEYOND_DOUBT[intent]:
        return False
    sessions = sessions_of(timeline, run)
    located = [session for session in sessions if session.place]
    has_home = sum(session.at_home for session in located) > len(located) / 2
    if located and days > _DAYS_BEYOND_DOUBT[Intent.OCCASION] and not has_home:
        return False
    if days > _YEAR / DAY or (has_home and intent is Intent.UNCLEAR):
        return True
    photos_by_day = Counter(session.day for session in sessions for _ in session.members).values()
    is_sparse = len(photos_by_day) < days / 7
    return is_sparse or median(photos_by_day) < len(run) / len(photos_by_day) * _EVEN_DAYS


def _is_misdated(timeline: Timeline, run: list[int], main: list[int], intent: Intent) -> bool:
    """Whether photos far in time from the rest of their folder have a wrong date, rather than another occasion."""
    if len(run) < MIN_PHOTOS and len(run) <= _MISDATED_SHARE * len(main):
        distance = abs(timeline.instants[run[0]] - timeline.instants[main[0]])
        return intent is Intent.OCCASION or distance > _YEAR / 2
    # A second camera whose clock was never set. One that knows its place has set its clock, too.
    cameras, main_cameras = ({timeline.shots[index].capture.camera for index in part} for part in (run, main))
    earlier = min(run, main, key=lambda part: timeline.instants[part[0]])
    unset = all(timeline.shots[index].capture.latitude is None for index in earlier)
    return intent is Intent.OCCASION and unset and cameras.isdisjoint(main_cameras)
