"""Sets of numbers that can be cut and united, as the user does with albums and with trips."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(eq=False)
class Part:
    members: list[int]
    corrected: bool = False


class Partition:
    """Only the smaller side of a cut or a union is moved, so that many corrections take near-linear time."""

    def __init__(self, parts: Iterable[Iterable[int]]) -> None:
        self.part_of: dict[int, Part] = {}
        self._unsorted: set[Part] = set()
        for members in parts:
            self.gather(members)

    def gather(self, members: Iterable[int]) -> Part:
        """Make a part of numbers that are in none."""
        part = Part(sorted(members))
        self.part_of.update(dict.fromkeys(part.members, part))
        return part

    def remove(self, member: int) -> None:
        if part := self.part_of.pop(member, None):
            part.members.remove(member)

    def split(self, member: int) -> None:
        """Cut the part that holds this number just before it."""
        if part := self.part_of.get(member):
            if part in self._unsorted:
                self._unsorted.remove(part)
                part.members.sort()
            at = bisect_left(part.members, member)
            smaller = slice(at) if 2 * at < len(part.members) else slice(at, None)
            self.gather(part.members[smaller]).corrected = part.corrected = True
            del part.members[smaller]

    def join(self, first: int, second: int) -> None:
        if first in self.part_of and second in self.part_of:
            small, large = sorted((self.part_of[first], self.part_of[second]), key=lambda part: len(part.members))
            large.corrected = True
            if small is not large:
                self.part_of.update(dict.fromkeys(small.members, large))
                large.members += small.members
                self._unsorted.add(large)

    def parts(self) -> list[Part]:
        """In the order of their lowest numbers, each sorted."""
        parts = [Part(sorted(part.members), part.corrected) for part in set(self.part_of.values())]
        return sorted(parts, key=lambda part: part.members[0])
