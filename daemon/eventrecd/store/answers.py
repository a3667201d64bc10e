"""The user's answers. They cannot be worked out again, so each is a small file of its own, outside the index."""

import json
import logging
import re
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from eventrec.errors import NotFound
from eventrec.files import write_whole
from eventrecd.store.documents import FORMAT, BadDocument, read_document

log = logging.getLogger(__name__)
LABEL, SKIP, SPLIT, JOIN = KINDS = ("label", "skip", "split", "join")
_ID = re.compile(r"\d{8}T\d{12}-[0-9a-f]{6}")
_FINGERPRINT = re.compile(r"[0-9a-f]{32}")


class Answer(NamedTuple):
    """Photos are named by their fingerprints in hexadecimal, which survive moves, backbones and a lost index."""

    id: str
    """Starts with the time in UTC, so ids sort from old to new."""
    kind: str
    event: str
    album_id: str
    folder_uris: tuple[str, ...]
    photos: tuple[str, ...]
    """The album's shots in order; for a split, those from the split on."""
    typical: tuple[str, ...] = ()
    irrelevant: tuple[str, ...] = ()
    joined: tuple[str, ...] = ()
    """For a join, the other album's shots."""

    @property
    def given(self) -> datetime:
        return datetime.strptime(self.id[:21], "%Y%m%dT%H%M%S%f").replace(tzinfo=UTC)


def new_answer_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{secrets.token_hex(3)}"


def answer_from_json(fields: Any) -> Answer:
    """Raises ValueError for anything that is not a whole answer."""
    try:
        values: Any = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
        answer = Answer(**values)
        fingerprints = (*answer.photos, *answer.typical, *answer.irrelevant, *answer.joined)
        "".join((answer.event, answer.album_id, *answer.folder_uris)).encode()  # fails unless all are text
        has_photos = answer.photos and all(map(_FINGERPRINT.fullmatch, fingerprints))
        if _ID.fullmatch(answer.id) and answer.given and answer.kind in KINDS and has_photos:
            return answer
    except (TypeError, AttributeError) as error:
        raise ValueError(f"an answer has missing, unknown or mistyped fields ({error})") from error
    raise ValueError(f"the answer {answer.id!r} has a wrong id, kind or fingerprint")


class Answers:
    def __init__(self, data: Path) -> None:
        self._folder = data / "answers"
        self._read: dict[str, Answer | None] = {}  # an answer's file never changes

    def ids(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("*.json") if _ID.fullmatch(path.stem))

    def get(self, answer_id: str) -> Answer | None:
        if answer_id not in self._read:
            try:
                self._read[answer_id] = answer_from_json(read_document(self._path(answer_id))["answer"])
            except FileNotFoundError:
                return None
            except (BadDocument, ValueError, KeyError) as error:
                log.warning("The answer in %s is passed over: %s", self._path(answer_id), error)
                self._read[answer_id] = None
        return self._read[answer_id]

    def all(self) -> list[Answer]:
        """From old to new."""
        return list(filter(None, map(self.get, self.ids())))

    def add(self, answers: Iterable[Answer]) -> None:
        self._folder.mkdir(exist_ok=True)
        for answer in answers:
            write_whole(self._path(answer.id), json.dumps({"format": FORMAT, "answer": answer._asdict()}).encode())

    def remove(self, answer_id: str) -> Answer:
        answer = self.get(answer_id) if answer_id in self.ids() else None
        if answer is None:
            raise NotFound(f"There is no answer {answer_id!r}. `eventrec answers` lists them.")
        self._path(answer_id).unlink()
        return answer

    def _path(self, answer_id: str) -> Path:
        return self._folder / f"{answer_id}.json"
