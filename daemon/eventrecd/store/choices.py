"""The file that holds the user's events, and where they have asked for tags."""

import secrets
from dataclasses import fields
from pathlib import Path
from typing import Any

from eventrec.files import write_whole
from eventrec.recognition.catalogue import load_catalogue
from eventrecd.intent.answers import LAST_ORDER
from eventrecd.intent.choices import Choices, EventChoice, Style
from eventrecd.store.documents import BadDocument, document_bytes, read_document

FILE = "choices.json"


def load_choices(data: Path) -> Choices:
    try:
        stored = read_document(data / FILE)
        if stored.pop("format") == 1:
            stored = _from_format_1(stored)
        stored["events"] = events_from_json(stored["events"])
        stored["style"] = Style(**stored.get("style", {}))
        return Choices(**stored)
    except FileNotFoundError:
        return Choices(_new_installation())
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise BadDocument(f"{data / FILE} is incomplete ({error}). Correct it, or restore it from a backup.") from error


def save_choices(data: Path, choices: Choices) -> None:
    content = {field.name: getattr(choices, field.name) for field in fields(choices)}
    events = {event_id: choice._asdict() for event_id, choice in choices.events.items()}
    write_whole(data / FILE, document_bytes(**content | {"events": events, "style": choices.style._asdict()}))


def events_from_json(events: object) -> dict[str, EventChoice]:
    """Raises ValueError for anything but a table of events."""
    if not isinstance(events, dict):
        raise ValueError('"events" is not a table of events by id')
    choices = {}
    for event_id, given in events.items():
        # Format 1 has no orders. A chosen name is later than the built-in one, and earlier than any other.
        is_renamed = isinstance(given, dict) and given.get("name") != load_catalogue().names.get(event_id)
        defaults = {"descriptions": [], "disabled": False, "named": int(is_renamed), "removed": False}
        match defaults | (given if isinstance(given, dict) else {}):
            case {
                "name": str(name),
                "descriptions": list(texts),
                "disabled": bool(disabled),
                "named": int(named),
                "removed": bool(removed),
            } if all(isinstance(text, str) for text in texts) and 0 <= named < LAST_ORDER:
                choices[event_id] = EventChoice(name, tuple(texts), disabled, named, removed)
            case _:
                raise ValueError(f"the event {event_id!r} needs a name, and a list of texts as its descriptions")
    return choices


def order_of_time(seconds: float) -> int:
    """Format 1 ordered requests by their times."""
    return round(seconds * 1e6)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    orders = {key: {path: order_of_time(at) for path, at in stored[key].items()} for key in ("watched", "undone")}
    latest = max((order for each in orders.values() for order in each.values()), default=0)
    return stored | orders | {"installation": _new_installation(), "upgraded": True, "order": latest}


def _new_installation() -> str:
    return secrets.token_hex(4)
