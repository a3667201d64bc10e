"""The tag that we write."""

from typing import NamedTuple

from eventrec.tags import check_level, check_tag


class Tag(NamedTuple):
    """An event's name under our own root. The root may have several levels, joined by "|"."""

    root: str
    name: str

    @property
    def path(self) -> str:
        return f"{self.root}|{self.name}"

    def check(self) -> None:
        """Raise InvalidInput unless both hosts would read this tag back as it is."""
        check_tag(self.root)
        check_level(self.name)
