"""What the user has chosen by command: their events, the watched folders, and where tags were undone."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from eventrec.files import write_whole
from eventrec.recognition.catalogue import Catalogue, Event, load_catalogue
from eventrec.settings import Settings
from eventrecd.store.documents import BadDocument, document_bytes, read_document

FILE = "choices.json"


class EventChoice(NamedTuple):
    """An event of the user's own, or their changes to a built-in one."""

    name: str
    descriptions: tuple[str, ...] = ()
    disabled: bool = False


@dataclass(frozen=True)
class Choices:
    events: dict[str, EventChoice] = field(default_factory=dict)
    watched: dict[str, float] = field(default_factory=dict)
    """Each root, and since when."""
    undone: dict[str, float] = field(default_factory=dict)
    """Each path given to undo, and when. It holds back the tags of photos that arrive there later, too."""
    paused: bool = False

    def catalogue(self, settings: Settings) -> Catalogue:
        own = [Event(event_id, choice.name, choice.descriptions) for event_id, choice in sorted(self.events.items())]
        disabled = {event_id for event_id, choice in self.events.items() if choice.disabled}
        return load_catalogue().customised(own, {*disabled, *settings.disabled_events})

    def save(self, data: Path) -> None:
        events = {event_id: choice._asdict() for event_id, choice in self.events.items()}
        write_whole(data / FILE, document_bytes(**asdict(self) | {"events": events}))


def load_choices(data: Path) -> Choices:
    try:
        stored = read_document(data / FILE)
        return Choices(events_from_json(stored["events"]), stored["watched"], stored["undone"], stored["paused"])
    except FileNotFoundError:
        return Choices()
    except (KeyError, ValueError) as error:
        raise BadDocument(f"{data / FILE} is incomplete ({error}). Correct it, or restore it from a backup.") from error


def events_from_json(events: object) -> dict[str, EventChoice]:
    """Raises ValueError for anything but a table of events."""
    if not isinstance(events, dict):
        raise ValueError('"events" is not a table of events by id')
    choices = {}
    for event_id, fields in events.items():
        match {"descriptions": [], "disabled": False} | (fields if isinstance(fields, dict) else {}):
            case {"name": str(name), "descriptions": list(texts), "disabled": bool(disabled)} if all(
                isinstance(text, str) for text in texts
            ):
                choices[event_id] = EventChoice(name, tuple(texts), disabled)
            case _:
                raise ValueError(f"the event {event_id!r} needs a name, and a list of texts as its descriptions")
    return choices


def latest_covering(times: dict[str, float], path: str) -> float:
    """The latest time of the path and the folders above it; 0 if none has one."""
    latest = times.get(path, 0)
    while (parent := os.path.dirname(path)) != path:
        latest, path = max(latest, times.get(parent, 0)), parent
    return latest


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
