"""Applies the user's splits and joins to the albums that were found."""

from collections.abc import Collection, Sequence

from eventrec.albums.timeline import Group, Shot, Timeline


def apply_corrections(
    groups: Sequence[Group], shots: Sequence[Shot], splits: Collection[int], joins: Collection[tuple[int, int]]
) -> list[Group]:
    """Start an album at each shot in `splits`, then unite the albums of each pair in `joins`.

    So a join outweighs a split between the same shots. Shots that are in no group are passed over.
    """
    if not splits and not joins:
        return list(groups)
    starts = set(splits)
    pieces: list[Group] = []
    for members, stray in groups:
        untouched = starts.isdisjoint(members)
        for position, shot in enumerate(members):
            if position == 0 or shot in starts:
                pieces.append(Group([], stray and untouched))
            pieces[-1].members.append(shot)

    piece_of = {shot: number for number, piece in enumerate(pieces) for shot in piece.members}
    for first, second in joins:
        if first in piece_of and second in piece_of:
            small, large = sorted((piece_of[first], piece_of[second]), key=lambda number: len(pieces[number].members))
            moved = pieces[small].members if small != large else []
            piece_of.update(dict.fromkeys(moved, large))
            pieces[large].members.extend(moved)
            pieces[large] = pieces[large]._replace(stray=False)
            moved.clear()
    return Timeline(shots).in_order(piece for piece in pieces if piece.members)
