"""Tells the pictures that were not taken where they lie: screenshots, memes, and what others sent."""

import re
from collections.abc import Sequence

from eventrec.albums.subjects import Subjects
from eventrec.albums.timeline import Shot

_SCREENSHOT = re.compile("screen[-_ ]?shot", re.IGNORECASE)


def is_anonymous(shot: Shot) -> bool:
    """Screenshots never name a camera or a place, and messengers remove both."""
    return not shot.capture.camera and shot.capture.latitude is None


def is_screenshot(shot: Shot) -> bool:
    return is_anonymous(shot) and _SCREENSHOT.search(shot.name) is not None


def received_among(shots: Sequence[Shot], photos: list[int], is_roll: bool, subjects: Subjects) -> set[int]:
    """In a roll, every anonymous picture is kept apart from the others.

    Elsewhere they may be an album's own photos that an editor has stripped. So they count only as a minority, and
    an undated one only if it shows a screen.
    """
    anonymous = [index for index in photos if is_anonymous(shots[index])]
    if not is_roll and 2 * len(anonymous) > len(photos):
        return set()
    undated = [index for index in anonymous if shots[index].capture.taken is None]
    if is_roll:
        return set(anonymous).difference(undated)
    screens = subjects.are_screens([[index] for index in undated])
    return set(anonymous).difference(index for index, screen in zip(undated, screens, strict=True) if not screen)
