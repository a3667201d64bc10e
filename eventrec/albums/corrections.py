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


def cuts_of_trip(groups: Sequence[Group], shots: Sequence[Shot], first: int) -> list[int]:
    """The shots at which albums must start if a trip is to start at this one: the rest of a trip spans its days."""
    ranks = Timeline(shots).ranks
    cuts = [first]
    for group in groups:
        later = [shot for shot in group.members if ranks[shot] >= ranks[first]]
        if group.travel and 0 < len(later) < len(group.members):
            cuts.append(min(later, key=ranks.__getitem__))
    return cuts


def apply_moves(
    groups: Sequence[Group], shots: Sequence[Shot], moves: Sequence[tuple[Sequence[int], int | None]]
) -> list[Group]:
    """Each move takes some shots into the album of another shot. Without one, they become strays of their own."""
    kinds = list(groups)
    group_of = {shot: number for number, group in enumerate(groups) for shot in group.members}
    for moved, target in moves:
        if target is None:
            kinds.append(Group([], stray=True))
        number = len(kinds) - 1 if target is None else group_of.get(target)
        if number is not None:
            group_of |= {shot: number for shot in moved if shot in group_of}
    members: dict[int, list[int]] = {}
    for shot, number in group_of.items():
        members.setdefault(number, []).append(shot)
    return Timeline(shots).in_order(kinds[number]._replace(members=each) for number, each in members.items())
