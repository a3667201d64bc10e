"""The tag that we write."""

import unicodedata
from typing import NamedTuple

from eventrec.errors import InvalidInput

_SEPARATORS = {
    ",": "darktable splits tags at a comma",
    "/": "digiKam starts a new level at a slash",
    "|": "darktable and Lightroom start a new level at a vertical bar",
}


class Tag(NamedTuple):
    """An event's name under our own root. The root may have several levels, joined by "|"."""

    root: str
    name: str

    @property
    def path(self) -> str:
        return f"{self.root}|{self.name}"

    def check(self) -> None:
        """Raise InvalidInput unless both hosts would read this tag back as it is."""
        for level in (*self.root.split("|"), self.name):
            if not level or level != level.strip():
                raise InvalidInput(f"The tag {self.path!r} has a level that is empty or has a space at one end.")
            for character in level:
                if character in _SEPARATORS:
                    reason = _SEPARATORS[character]
                    raise InvalidInput(f"The tag {self.path!r} cannot be used: {reason}. Leave out {character!r}.")
                if unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff":
                    raise InvalidInput(f"The tag {self.path!r} holds {character!r}, which is not text. Leave it out.")
