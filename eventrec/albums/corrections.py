"""Applies the user's splits and joins to the albums that were found."""

from collections.abc import Sequence

from eventrec.albums.partition import Partition
from eventrec.albums.timeline import Group, Shot, Timeline


def apply_corrections(
    groups: Sequence[Group], shots: Sequence[Shot], corrections: Sequence[tuple[int, ...]]
) -> list[Group]:
    """Each correction is one shot at which an album starts, or two that share an album. They run from old to new.

    A later one outweighs an earlier one. Shots that are in no group are passed over. What the user has made an album
    is neither stray nor mixed.
    """
    if not corrections:
        return list(groups)
    timeline = Timeline(shots)
    albums = Partition([timeline.ranks[shot] for shot in group.members] for group in groups)
    for correction in corrections:
        first, *others = (timeline.ranks.get(shot, -1) for shot in correction)
        if others:
            albums.join(first, *others)
        else:
            albums.split(first)
    group_of = {shot: group for group in groups for shot in group.members}
    corrected = []
    for part in albums.parts():
        members = [timeline.order[rank] for rank in part.members]
        if part.corrected:
            corrected.append(Group(members, False, travel=any(group_of[shot].travel for shot in members)))
        else:
            corrected.append(group_of[members[0]])
    return corrected
