"""The JSON files that hold the user's data."""

import json
from pathlib import Path
from typing import Any

from eventrec.errors import EventrecError

FORMAT = 2


class BadDocument(EventrecError):
    """The file is left as it is."""


def read_document(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadDocument(f"{path} is not valid JSON ({error}). Correct it, or restore it from a backup.") from error
    if not isinstance(document, dict) or not isinstance(document.get("format"), int):
        raise BadDocument(f'{path} was not written by eventrec: it has no "format". Check that it is the right file.')
    if document["format"] > FORMAT:
        raise BadDocument(f"{path} was written by a newer eventrec. Upgrade eventrec to read it.")
    return document


def document_bytes(**content: Any) -> bytes:
    text = json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False)
    return text.encode(errors="backslashreplace") + b"\n"  # an undecodable byte of a path becomes a JSON escape
