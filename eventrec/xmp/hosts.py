"""What the photo managers on this machine mean for a file's sidecars."""

from typing import NamedTuple


class Holding(NamedTuple):
    """What a darktable library has for one photo."""

    developed: bool
    stars: int  # -1 if rejected
    labels: frozenset[int]
    tags: frozenset[str]  # without darktable's own
    texts: frozenset[str]
    initial_stars: int
    reads_rating: bool  # whether import takes the rating from a file that darktable has not written


class Hosts(NamedTuple):
    darktable_preset: frozenset[str] = frozenset()  # the fields that its import dialog fills in
    digikam_skips_short_names: bool = False
    holdings: tuple[Holding, ...] = ()  # what darktable's libraries have for the file
    unreadable_library: str = ""  # what to tell the user, if one of those cannot be asked
