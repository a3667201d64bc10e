"""Splits a camera roll into occasions and strays."""

from eventrec.albums.likeness import Look
from eventrec.albums.sessions import sessions_of
from eventrec.albums.timeline import HOUR, Group, Timeline


def split_roll(timeline: Timeline, dated: list[int], look: Look) -> list[Group]:
    groups: list[Group] = []
    end = float("-inf")
    for session in sessions_of(timeline, dated):
        if session.busy and groups and not groups[-1].stray and session.start - end < 48 * HOUR:
            groups[-1].members.extend(session.members)
        else:
            groups.append(Group(session.members, not session.busy))
        end = session.end
    return groups
