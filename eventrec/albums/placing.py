"""Finds a group for what took no part in the grouping: undated photos, and videos."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from eventrec.albums.changes import split_by_content
from eventrec.albums.filed import LONGEST_PAUSE
from eventrec.albums.received import is_anonymous
from eventrec.albums.subjects import Subjects
from eventrec.albums.timeline import Group, Shot, Timeline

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


def _ending_later(first: _Span, second: _Span) -> _Span:
    return first if first[1] >= second[1] else second
