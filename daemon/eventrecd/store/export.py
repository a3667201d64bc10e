"""The backup that `answers export` writes and `answers import` reads."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from eventrec.errors import InvalidInput, NotFound
from eventrec.files import write_whole
from eventrecd.intent.answers import Answer, Subject
from eventrecd.intent.choices import EventChoice
from eventrecd.store.answers import answer_as_json, answer_from_json
from eventrecd.store.choices import events_from_json
from eventrecd.store.documents import BadDocument, document_bytes, read_document

LARGEST_BYTES = 200_000_000


class Export(NamedTuple):
    events: Mapping[str, EventChoice]
    answers: list[tuple[Answer, Subject]]
    settings: Mapping[str, Any]


def write_export(path: Path, export: Export) -> None:
    """The name is taken only by a whole backup, and never from another file."""
    if os.path.lexists(path):
        raise InvalidInput(f"{path} exists, and is never replaced. Choose a new name.")
    content = document_bytes(
        events={event_id: choice._asdict() for event_id, choice in export.events.items()},
        answers=[answer_as_json(*each) for each in export.answers],
        settings=export.settings,
    )
    try:
        write_whole(path, content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def read_export(path: Path) -> Export:
    """Raises InvalidInput unless all of it can be used."""
    if not path.is_file():
        raise NotFound(f"There is no file {path}. Name one that `eventrec answers export` wrote.")
    if path.stat().st_size > LARGEST_BYTES:
        raise InvalidInput(f"{path} is over 200 MB, so it is no export. Check that it is the right file.")
    try:
        document = read_document(path)
        answers = [answer_from_json(fields) for fields in document["answers"]]
        return Export(events_from_json(document["events"]), answers, dict(document.get("settings", {})))
    except BadDocument as error:
        raise InvalidInput(f"{error} Nothing was imported.") from error
    except (KeyError, TypeError, ValueError) as error:
        raise unusable(path, f"it has no {error}" if isinstance(error, KeyError) else str(error)) from error


def unusable(path: Path, cause: str) -> InvalidInput:
    return InvalidInput(f"{path} is not a usable export: {cause.rstrip('.')}. Nothing was imported.")
