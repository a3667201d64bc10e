"""What the user has said about albums."""

import re
from typing import NamedTuple

LABEL, SKIP, SPLIT, JOIN, KEYWORD = KINDS = ("label", "skip", "split", "join", "keyword")
"""A keyword is stored as an answer only once it is retracted. Until then the photos themselves hold it."""
ANSWER_ID = re.compile(r"[0-9A-Za-z][0-9A-Za-z_-]{0,63}")
EVENT_ID = re.compile(r"[^\x00-\x20\x7f-\x9f,/|\ud800-\udfff]{0,100}")
LAST_ORDER = 2**62
"""Leaves room below the largest number that SQLite stores."""


class Answer(NamedTuple):
    """The part of an answer that sidecars carry too. It holds no path and no text of the user's."""

    id: str
    kind: str
    event: str
    order: int
    revised: int
    """The order at which it was last given, retracted or restored. Of two versions, the later one holds."""
    retracted: bool = False

    def checked(self) -> "Answer":
        """Raises ValueError or TypeError for one that was read from a damaged or edited file."""
        has_orders = all(type(order) is int and 0 <= order < LAST_ORDER for order in (self.order, self.revised))
        has_ids = ANSWER_ID.fullmatch(self.id) and EVENT_ID.fullmatch(self.event)
        has_event = bool(self.event) == (self.kind in (LABEL, KEYWORD))
        if has_orders and has_ids and has_event and self.kind in KINDS and isinstance(self.retracted, bool):
            return self
        raise ValueError(f"the answer {self.id!r} has a wrong id, kind, event or order")


class Subject(NamedTuple):
    """The album that an answer is about, as it was then. Photos are named by their fingerprints, in hexadecimal."""

    album_id: str
    folder_uris: tuple[str, ...]
    photos: tuple[str, ...]
    """The album's shots in order; for a split, those from the split on."""
    given: str
    """In ISO 8601, by a clock that may have been wrong."""
    start: str = ""
    end: str = ""
    copy_uris: tuple[str, ...] = ()
    """The other folders that held copies of the photos. The album cannot have moved to one of these."""
    typical: tuple[str, ...] = ()
    irrelevant: tuple[str, ...] = ()
    joined: tuple[str, ...] = ()
    """For a join, the other album's shots."""
    retraction_id: str = ""
    """That of the request that retracted the answer, by which a retry is known."""
