"""Finds the albums among the shots of one scope."""

from collections.abc import Sequence

from eventrec.albums.changes import split_by_content
from eventrec.albums.content import Content
from eventrec.albums.filed import albums_as_filed
from eventrec.albums.homes import Homes
from eventrec.albums.placing import place_undated, place_videos
from eventrec.albums.received import is_anonymous, is_screenshot, received_among
from eventrec.albums.roll import split_roll
from eventrec.albums.scope import is_named_like_a_roll
from eventrec.albums.subjects import Subjects
from eventrec.albums.timeline import HOUR, Group, Shot, Timeline
from eventrec.photos.dates import WIDEST_OFFSET

__all__ = ["LARGE_ROLL", "Group", "Shot", "find_albums", "find_albums_in_roll"]

LARGE_ROLL = 10_000
"""A scope with more shots than this is a camera roll, whatever else it looks like."""

_VIDEO_REACH = 2 * HOUR


def find_albums(scope: str, shots: Sequence[Shot], content: Content, homes: Homes) -> list[Group]:
    """Put every photo in exactly one group, and each video in the group whose time it falls in."""
    if len(shots) > LARGE_ROLL:
        return find_albums_in_roll(shots, content, homes)
    timeline, subjects = Timeline(shots), Subjects(content)
    mostly_dated = 2 * len(timeline.instants) >= len(shots)
    named_roll = mostly_dated and is_named_like_a_roll(scope, {shot.folder for shot in shots})
    if not named_roll and (groups := _as_filed(timeline, homes, subjects)) is not None:
        return groups
    groups = _as_roll(timeline, homes, subjects)
    own = [group for group in groups if not is_screenshot(shots[group.members[0]])]
    if len(own) <= 2 - named_roll and all(group.stray for group in own):
        # There are no occasions for strays to lie between.
        return [group._replace(stray=group not in own) for group in groups]
    return groups


def find_albums_in_roll(shots: Sequence[Shot], content: Content, homes: Homes) -> list[Group]:
    return _as_roll(Timeline(shots), homes, Subjects(content))


def _as_filed(timeline: Timeline, homes: Homes, subjects: Subjects) -> list[Group] | None:
    photos, screenshots = _photos_and_screenshots(timeline)
    received = received_among(timeline.shots, photos, subjects)
    dated, undated = timeline.dated_and_undated(index for index in photos if index not in received)
    groups = albums_as_filed(timeline, dated, len(undated), homes, subjects)
    if groups is None:
        return None
    if len(groups) <= 1 and len(undated) > len(dated):
        groups = split_by_content(sorted(dated + undated, key=lambda index: timeline.shots[index][:2]), subjects)
    elif len(groups) == 1:
        groups[0].members.extend(undated)
    else:
        groups += place_undated(timeline.shots, groups, undated, subjects)
    # A video's zone is often a guess. In a folder that the user filed, it gets the benefit of that doubt.
    place_videos(timeline, groups, WIDEST_OFFSET)
    dated, undated = timeline.dated_and_undated(timeline.sort(received))
    groups += split_roll(timeline, dated, (), subjects) + _as_strays(timeline, screenshots + undated)
    return timeline.in_order(groups)


def _as_roll(timeline: Timeline, homes: Homes, subjects: Subjects) -> list[Group]:
    photos, screenshots = _photos_and_screenshots(timeline)
    dated, undated = timeline.dated_and_undated(photos)
    received = [index for index in dated if is_anonymous(timeline.shots[index])]
    dated = [index for index in dated if not is_anonymous(timeline.shots[index])]
    groups = split_roll(timeline, dated, homes, subjects)
    groups += split_roll(timeline, received, (), subjects)
    groups += place_undated(timeline.shots, groups, undated, subjects)
    place_videos(timeline, groups, _VIDEO_REACH)
    return timeline.in_order(groups + _as_strays(timeline, screenshots))


def _photos_and_screenshots(timeline: Timeline) -> tuple[list[int], list[int]]:
    kinds: tuple[list[int], list[int]] = [], []
    for index in timeline.order:
        if not (shot := timeline.shots[index]).video:
            kinds[is_screenshot(shot)].append(index)
    return kinds


def _as_strays(timeline: Timeline, pictures: list[int]) -> list[Group]:
    """One group for each day, and one for the undated."""
    days: dict[int | None, list[int]] = {}
    for index in pictures:
        days.setdefault(timeline.day(index) if index in timeline.instants else None, []).append(index)
    return [Group(members, True) for members in days.values()]
