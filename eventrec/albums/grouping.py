"""Finds the albums among the shots of one scope."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from statistics import median

from eventrec.albums.likeness import Look
from eventrec.albums.roll import split_roll
from eventrec.albums.scope import Intent, intent_of
from eventrec.albums.sessions import MIN_PHOTOS, sessions_of
from eventrec.albums.timeline import HOUR, Group, Shot, Timeline
from eventrec.photos.dates import DAY, WIDEST_OFFSET

__all__ = ["Group", "Shot", "find_albums"]

_LONGEST_PAUSE = {Intent.OCCASION: 21 * DAY, Intent.UNCLEAR: 3 * DAY}
"""The longest time without a photo inside one occasion, in a folder that the user seems to have made for it."""
_DAYS_BEYOND_DOUBT = {Intent.OCCASION: 60, Intent.UNCLEAR: 7}
"""A folder that lasts longer than this must look like a journey, or it is a roll after all."""
_EVEN_DAYS = 0.6
"""On a journey the middling day has at least this share of the mean number of photos."""
_MISDATED_SHARE = 0.2
_VIDEO_REACH = 2 * HOUR


def find_albums(scope: str, shots: Sequence[Shot], look: Look) -> list[Group]:
    """Put every photo in exactly one group, and each video in the group whose time it falls in.

    `look` gives unit embeddings for shot indices. It is called at most once, and only if time and place leave doubt.
    """
    timeline = Timeline(shots)
    photos = sorted((index for index, shot in enumerate(shots) if not shot.video), key=timeline.position)
    dated = [index for index in photos if index in timeline.instants]
    intent = intent_of(scope, {shots[index].folder for index in photos})
    albums = _as_filed(timeline, dated, intent)
    is_roll = albums is None
    groups = split_roll(timeline, dated, look) if albums is None else [Group(album, False) for album in albums]
    if len(groups) == 1:
        groups = [Group(groups[0].members, False)]  # there are no occasions for it to lie between
    _place_undated(shots, groups, photos[len(dated) :], is_roll)
    _place_videos(timeline, groups, _VIDEO_REACH if is_roll else WIDEST_OFFSET)
    return timeline.in_order(groups)


def _as_filed(timeline: Timeline, dated: list[int], intent: Intent) -> list[list[int]] | None:
    """The albums of a folder that the user sorted, or None for a camera roll."""
    if intent is Intent.ROLL:
        return None
    runs = timeline.split_at_gaps(dated, _LONGEST_PAUSE[intent])
    if not runs:
        return []
    if any(_is_daily_life(timeline, run, intent) for run in runs):
        return None
    main = max(runs, key=len)
    others = [run for run in runs if run is not main]
    if len(others) <= 2 and all(_is_misdated(timeline, run, main, intent) for run in others):
        return [dated]
    return runs if intent is Intent.OCCASION else None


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
    if days > 366 or (has_home and intent is Intent.UNCLEAR):
        return True
    photos_by_day = Counter(session.day for session in sessions for _ in session.members).values()
    return len(photos_by_day) < days / 4 or median(photos_by_day) < len(run) / len(photos_by_day) * _EVEN_DAYS


def _is_misdated(timeline: Timeline, run: list[int], main: list[int], intent: Intent) -> bool:
    """Whether photos far in time from the rest of their folder have a wrong date, rather than another occasion."""
    if len(run) < MIN_PHOTOS and len(run) <= _MISDATED_SHARE * len(main):
        distance = abs(timeline.instants[run[0]] - timeline.instants[main[0]])
        return intent is Intent.OCCASION or distance > 366 * DAY
    # A second camera whose clock was never set. One that knows its place has set its clock, too.
    cameras, main_cameras = ({timeline.shots[index].capture.camera for index in part} for part in (run, main))
    earlier = min(run, main, key=lambda part: timeline.instants[part[0]])
    unset = all(timeline.shots[index].capture.latitude is None for index in earlier)
    return intent is Intent.OCCASION and unset and cameras.isdisjoint(main_cameras)


def _place_undated(shots: Sequence[Shot], groups: list[Group], undated: list[int], is_roll: bool) -> None:
    """Undated photos join their folder's only album, or the one whose file names enclose theirs, or else each other."""
    if not undated:
        return
    if not is_roll and len(groups) <= 1:
        if not groups:
            groups.append(Group([], False))
        groups[0].members.extend(undated)
        return
    named: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for number, group in enumerate(groups):
        for index in group.members:
            named[shots[index].folder].append((shots[index].name, number))
    for names in named.values():
        names.sort()
    only_album = _only_albums(shots, groups)
    left_over: dict[str, list[int]] = defaultdict(list)
    for index in undated:
        folder, name = shots[index][:2]
        names = named.get(folder, [])
        after = bisect_right(names, (name, -1))
        if folder in only_album and not only_album[folder].stray:
            only_album[folder].members.append(index)
        elif 0 < after < len(names) and names[after - 1][1] == names[after][1] and not groups[names[after][1]].stray:
            groups[names[after][1]].members.append(index)
        else:
            left_over[folder].append(index)
    for folder, members in left_over.items():
        # A few among a roll's dated photos are downloads and forwarded pictures.
        groups.append(Group(members, is_roll and len(members) < len(named.get(folder, []))))


def _only_albums(shots: Sequence[Shot], groups: list[Group]) -> dict[str, Group]:
    """The group of each folder whose photos are all in the same one."""
    found: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        for folder in {shots[index].folder for index in group.members}:
            found[folder].append(group)
    return {folder: its_groups[0] for folder, its_groups in found.items() if len(its_groups) == 1}


def _place_videos(timeline: Timeline, groups: list[Group], reach: float) -> None:
    videos = [index for index, shot in enumerate(timeline.shots) if shot.video]
    if not videos:
        return
    only_album = _only_albums(timeline.shots, groups)
    spans = []
    for number, group in enumerate(groups):
        dated = [index for index in group.members if index in timeline.instants]
        # A misdated photo must not stretch its album over the years in between.
        for run in timeline.split_at_gaps(sorted(dated, key=timeline.position), _LONGEST_PAUSE[Intent.OCCASION]):
            spans.append((timeline.instants[run[0]], timeline.instants[run[-1]], number))
    spans.sort()
    # Of the spans that have begun by each one's start, that which lasts longest.
    latest = list(accumulate(spans, lambda a, b: max(a, b, key=lambda span: span[1])))
    dated_groups = {id(groups[number]) for _, _, number in spans}
    for index in videos:
        instant = timeline.instants.get(index)
        home = only_album.get(timeline.shots[index].folder, groups[0] if len(groups) == 1 else None)
        if instant is None or (home is not None and id(home) not in dated_groups):
            if home is not None:
                home.members.append(index)
            continue
        after = bisect_right(spans, (instant, float("inf"), 0))
        neighbours = latest[max(after - 1, 0) : after] + spans[after : after + 1]
        near = [(max(start - instant, instant - end), number) for start, end, number in neighbours]
        if near and min(near)[0] <= reach:
            groups[min(near)[1]].members.append(index)
