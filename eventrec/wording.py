"""Names and numbers as people should read them, on the terminal and in the hosts."""

import re

from eventrec.uris import readable

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A file's name must not be able to break a line or steer the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", readable(text))


def described(title: str, start: str) -> str:
    """An album or a trip in a sentence. A generated title may hold its date already."""
    return printable(f"“{title}”" + (f" ({start[:10]})" if start and start[:4] not in title else ""))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(probability: float) -> str:
    """A model is never quite certain."""
    return f"{min(probability, 0.99):.0%}"
