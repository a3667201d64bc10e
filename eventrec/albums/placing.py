"""Finds a group for what took no part in the grouping: undated photos, and videos."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from eventrec.albums.changes import split_by_content
from eventrec.albums.filed import LONGEST_PAUSE
from eventrec.albums.places import AWAY_KM, kilometres, place_of
from eventrec.albums.received import is_anonymous
from eventrec.albums.subjects import Subjects
from eventrec.albums.timeline import HOUR, Group, Shot, Timeline
from eventrec.photos.dates import date_in_name

_DURING = HOUR / 4

_Span = tuple[float, float, int]
"""A start, an end, and the number of the group."""


def place_undated(shots: Sequence[Shot], groups: list[Group], undated: list[int], subjects: Subjects) -> list[Group]:
    """Undated photos join their folder's only album, or the one whose file names enclose theirs.

    Returns groups for the others. An anonymous picture joins no photos that name their camera.
    """
    if not undated:
        return []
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
        enclosed = 0 < after < len(names) and names[after - 1][1] == names[after][1]
        album = only_album.get(folder, groups[names[after][1]] if enclosed else None)
        if album and not album.stray and is_anonymous(shots[index]) <= is_anonymous(shots[album.members[0]]):
            album.members.append(index)
        else:
            left_over[folder].append(index)
    new = []
    for folder, members in left_over.items():
        # A few among a folder's dated photos are downloads and forwarded pictures.
        few = len(members) < len(named.get(folder, []))
        new += [Group(members, True)] if few else split_by_content(members, subjects)
    return new


def _only_albums(shots: Sequence[Shot], groups: list[Group]) -> dict[str, Group]:
    """The group of each folder whose photos are all in the same one."""
    found: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        for folder in {shots[index].folder for index in group.members}:
            found[folder].append(group)
    return {folder: its_groups[0] for folder, its_groups in found.items() if len(its_groups) == 1}


def place_videos(timeline: Timeline, groups: list[Group], reach: float) -> None:
    """Videos join the nearest group within `reach` seconds or, where a date is lacking, their folder's only one."""
    videos = [index for index, shot in enumerate(timeline.shots) if shot.video]
    if not videos:
        return
    only_album = _only_albums(timeline.shots, groups)
    spans: list[_Span] = []
    for number, group in enumerate(groups):
        dated = [index for index in group.members if index in timeline.instants]
        # A misdated photo must not stretch its album over the years in between.
        for run in timeline.split_at_gaps(timeline.sort(dated), LONGEST_PAUSE):
            spans.append((timeline.instants[run[0]], timeline.instants[run[-1]], number))
    spans.sort()
    # Of the spans that have begun by each one's start, that which lasts longest.
    latest = list(accumulate(spans, _ending_later))
    dated_groups = {id(groups[number]) for _, _, number in spans}

    def nearest(instant: float) -> tuple[float, int]:
        after = bisect_right(spans, (instant, math.inf, 0))
        neighbours = latest[max(after - 1, 0) : after] + spans[after : after + 1]
        return min(((max(start - instant, instant - end), at) for start, end, at in neighbours), default=(math.inf, 0))

    for index in videos:
        shot, instant = timeline.shots[index], timeline.instants.get(index)
        home = only_album.get(shot.folder, groups[0] if len(groups) == 1 else None)
        if instant is None or (home is not None and id(home) not in dated_groups):
            if home is not None:
                home.members.append(index)
            continue
        distance, number = nearest(instant)
        if distance > _DURING and (local := _if_local_time(timeline, index)) is not None:
            other = nearest(local)
            distance, number = other if other[0] <= _DURING and not groups[other[1]].stray else (distance, number)
        if distance <= reach and not _is_elsewhere(timeline, index, groups[number]):
            groups[number].members.append(index)


def _if_local_time(timeline: Timeline, video: int) -> float | None:
    """Its instant if its camera wrote local time where UTC belongs. Phones, which say more of a video, do not."""
    _, name, capture, _ = timeline.shots[video]
    if capture.utc_offset is None or capture.camera or date_in_name(name).taken is not None:
        return None
    return timeline.instant_of(timeline.clock(video) - capture.utc_offset)


def _is_elsewhere(timeline: Timeline, video: int, group: Group) -> bool:
    if (place := place_of(timeline.shots[video].capture)) is None:
        return False
    places = (other for index in group.members if (other := place_of(timeline.shots[index].capture)))
    return min((kilometres(place, other) for other in places), default=0) > AWAY_KM


def _ending_later(first: _Span, second: _Span) -> _Span:
    return first if first[1] >= second[1] else second
