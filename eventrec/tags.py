"""Which names can be tags: those that both hosts read back as they were written."""

import unicodedata

from eventrec.errors import InvalidInput

_SEPARATORS = {
    ",": "darktable splits tags at commas",
    "/": "digiKam starts a new level at a slash",
    "|": "darktable and Lightroom start a new level at a vertical bar",
}


def check_level(name: str) -> None:
    """Raise InvalidInput unless the name can be one level of a tag, as an event's name is."""
    if fault := _fault(name):
        raise InvalidInput(f"The name {name!r} {fault}")


def check_tag(path: str) -> None:
    """Raise InvalidInput unless every level is fit for a tag. The levels are joined by "|"."""
    for level in path.split("|"):
        if fault := _fault(level):
            raise InvalidInput(f"The tag {path!r} has a level that {fault}")


def _fault(level: str) -> str | None:
    if not level.strip():
        return "is empty. Give it at least one word."
    for character in level:
        if reason := _SEPARATORS.get(character):
            return f"holds {character!r}, and {reason}. Leave that character out."
        if unicodedata.category(character) in {"Cc", "Cs", "Zl", "Zp"} or character in "\ufffe\uffff":
            return f"holds the control character U+{ord(character):04X}, which a tag cannot store. Leave it out."
    if level != level.strip():
        return "has a space at one end. Leave the space out."
    return None
