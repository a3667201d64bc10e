"""Finds the albums among the shots of one scope."""

from collections.abc import Sequence

from eventrec.albums.filed import albums_as_filed
from eventrec.albums.likeness import Look
from eventrec.albums.placing import place_undated, place_videos
from eventrec.albums.roll import split_roll
from eventrec.albums.scope import Intent, intent_of
from eventrec.albums.timeline import HOUR, Group, Shot, Timeline
from eventrec.photos.dates import DAY, WIDEST_OFFSET

__all__ = ["Group", "Shot", "find_albums"]

_VIDEO_REACH = 2 * HOUR


def find_albums(scope: str, shots: Sequence[Shot], look: Look) -> list[Group]:
    """Put every photo in exactly one group, and each video in the group whose time it falls in.

    `look` gives unit embeddings for shot indices. It is called at most twice, and only if time and place leave doubt.
    """
    timeline = Timeline(shots)
    photos = [index for index in timeline.order if not shots[index].video]
    dated = [index for index in photos if index in timeline.instants]
    intent = intent_of(scope, {shots[index].folder for index in photos})
    albums = albums_as_filed(timeline, dated, len(photos) - len(dated), intent, look)
    is_roll = albums is None
    groups = split_roll(timeline, dated, look) if albums is None else [Group(album, False) for album in albums]
    if all(group.stray for group in groups) and (len(groups) == 1 or intent is not Intent.ROLL):
        # There are no occasions for strays to lie between.
        groups = [Group(run, False) for run in timeline.split_at_gaps(dated, 2 * DAY)]
    place_undated(shots, groups, photos[len(dated) :], is_roll)
    # A video's zone is often a guess. In a folder that the user filed, it gets the benefit of that doubt.
    place_videos(timeline, groups, _VIDEO_REACH if is_roll else WIDEST_OFFSET)
    return timeline.in_order(groups)
