"""The calls on the catalogue of events."""

import re
import unicodedata
from collections.abc import Sequence

from eventrec.errors import InvalidInput, NotFound
from eventrec.naming.languages import LANGUAGES, TRIP, kind_called, phrasebook
from eventrec.recognition.catalogue import NO_EVENT, Catalogue, Event, load_catalogue
from eventrec.settings import suggestion
from eventrec.tags import check_level
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd.daemon import Daemon
from eventrecd.intent.choices import EventChoice
from eventrecd.service.messages import problem_message
from eventrecd.service.pages import page_of

LONGEST_NAME = 100
LONGEST_DESCRIPTION, MOST_DESCRIPTIONS = 1000, 100


def list_events(daemon: Daemon, request: pb.ListEventsRequest) -> pb.ListEventsResponse:
    catalogue = daemon.intent.catalogue
    page, token = page_of(sorted(catalogue.events + catalogue.disabled, key=lambda event: event.id), request.page)
    return pb.ListEventsResponse(events=[_message(catalogue, event) for event in page], next_page_token=token)


def get_event(daemon: Daemon, request: pb.GetEventRequest) -> pb.Event:
    catalogue, event_id = daemon.intent.catalogue, event_id_of(daemon, request.text, or_trip=True)
    if event_id == NO_EVENT or event_id not in catalogue.columns:
        return pb.Event(id=event_id, name=phrasebook(daemon.intent.choices.style.language).kinds.get(event_id, ""))
    return _message(catalogue, _event(daemon, event_id))


async def add_event(daemon: Daemon, request: pb.AddEventRequest) -> pb.Event:
    check_level((given := request.id or request.name).strip())
    event_id = _id_from(given)
    # "first-day-of-school" is an id, from which a name is made. Anything else is already the name.
    name = request.name or (given.replace("-", " ").capitalize() if given == event_id else given)
    catalogue = daemon.intent.catalogue
    known = event_id if event_id in catalogue.columns else kind_called(name, catalogue) or kind_called(given)
    names = {_id_from(phrasebook(language).kinds.get(known or "", "")) for language in LANGUAGES}
    # A mere word for a kind, such as "baptism", may become a narrower event if the user describes it.
    if known and (known == event_id or _id_from(name) in names or not request.descriptions):
        raise InvalidInput(
            f"That is already the event {known!r}. Use `eventrec events describe`, `rename` or `enable`, or, for a "
            "narrower event of your own, give it another name and a description."
        )
    return await _change(daemon, event_id, EventChoice(name, tuple(request.descriptions)), is_named=True)


async def update_event(daemon: Daemon, request: pb.UpdateEventRequest) -> pb.Event:
    event = _event(daemon, request.id)
    choice = daemon.intent.choices.events.get(event.id, EventChoice(event.name))
    if request.HasField("disabled"):
        if not request.disabled and event.id in daemon.settings.disabled_events:
            raise InvalidInput(f"Take {event.id!r} out of disabled_events in {daemon.home.settings} to enable it.")
        choice = choice._replace(disabled=request.disabled)
    descriptions = tuple(request.descriptions) or choice.descriptions
    choice = choice._replace(name=request.name or choice.name, descriptions=descriptions)
    return await _change(daemon, event.id, choice, is_named=bool(request.name))


async def remove_event(daemon: Daemon, request: pb.RemoveEventRequest) -> pb.Event:
    event = _event(daemon, request.id)
    if event.id in load_catalogue().columns:
        return await update_event(daemon, pb.UpdateEventRequest(id=event.id, disabled=True))
    if event.id in daemon.settings.disabled_events:
        raise InvalidInput(f"Take {event.id!r} out of disabled_events in {daemon.home.settings} first.")
    removed = _message(daemon.intent.catalogue, event)
    choice = EventChoice(event.name, removed=True)
    removed.problems.extend(await _say(daemon, event.id, choice, is_named=True))
    return removed


async def merge_events(daemon: Daemon, request: pb.MergeEventsRequest) -> pb.Event:
    duplicate, kept = _event(daemon, request.id), _event(daemon, request.into)
    if duplicate.id == kept.id or duplicate.id in load_catalogue().columns:
        raise InvalidInput(f"Name an event of your own first, and then another one to merge it into, not {kept.id!r}.")
    if duplicate.id in daemon.settings.disabled_events:
        raise InvalidInput(f"Take {duplicate.id!r} out of disabled_events in {daemon.home.settings} first.")
    await daemon.require_settings()
    choices, order = daemon.intent.choices, daemon.store.next_order()
    choice = choices.events.get(kept.id, EventChoice(kept.name))
    descriptions = _descriptions([*dict.fromkeys((*choice.descriptions, *duplicate.descriptions))])
    labels = (each for each in daemon.intent.standing_answers if each.event == duplicate.id)
    stored = filter(None, (daemon.store.answer_files.read(each.id) for each in labels))
    daemon.store.save_answers((answer._replace(event=kept.id, revised=order), subject) for answer, subject in stored)
    daemon.choose(choices.with_event(kept.id, choice._replace(descriptions=descriptions)))
    problems = await _say(daemon, duplicate.id, EventChoice(duplicate.name, removed=True), is_named=True)
    merged = _message(daemon.intent.catalogue, _event(daemon, kept.id))
    merged.problems.extend(problems)
    return merged


def event_id_of(daemon: Daemon, text: str, *, or_trip: bool = False) -> str:
    """The id of the event, or of no event, that an id, a name or a common word in any language stands for."""
    catalogue, wanted = daemon.intent.catalogue, _id_from(text)
    named = (event.id for event in catalogue.classes if _id_from(event.name) == wanted)
    for event_id in (wanted, *named, kind_called(text, catalogue)):
        if event_id in catalogue.columns:
            return event_id
    if or_trip and kind_called(text) == TRIP:
        return TRIP
    advice = suggestion(wanted, list(catalogue.columns), otherwise="`eventrec events` lists them.")
    raise NotFound(
        f"There is no event {text!r}. {advice} To give one album this name, use `eventrec name`. "
        "To add it as a kind of event, use `eventrec events add`."
    )


def checked(catalogue: Catalogue, event_id: str, choice: EventChoice) -> EventChoice:
    """The choice, tidied; or InvalidInput if it cannot be an event beside the others."""
    name = unicodedata.normalize("NFC", choice.name.strip())
    check_level(name)
    if not event_id or event_id != _id_from(event_id) or event_id == NO_EVENT:
        raise InvalidInput(f"{event_id!r} cannot be an event's id. Use lower-case words joined by hyphens.")
    if max(len(name), len(event_id)) > LONGEST_NAME:
        raise InvalidInput(f"An event's name has at most {LONGEST_NAME} characters. Put the rest in its description.")
    for other in catalogue.classes:
        if other.id != event_id and other.name.casefold() == name.casefold():
            raise InvalidInput(f"The event {other.id!r} is already called {other.name!r}. Choose another name.")
    return choice._replace(name=name, descriptions=_descriptions(choice.descriptions))


def _descriptions(texts: Sequence[str]) -> tuple[str, ...]:
    if len(texts) > MOST_DESCRIPTIONS or any(len(text) > LONGEST_DESCRIPTION for text in texts):
        raise InvalidInput(f"Give at most {MOST_DESCRIPTIONS} descriptions, each a sentence on what a photo shows.")
    return tuple(filter(None, (" ".join(text.split()) for text in texts)))


async def _change(daemon: Daemon, event_id: str, choice: EventChoice, *, is_named: bool) -> pb.Event:
    problems = await _say(daemon, event_id, checked(daemon.intent.catalogue, event_id, choice), is_named=is_named)
    changed = _message(daemon.intent.catalogue, _event(daemon, event_id))
    changed.problems.extend(problems)
    return changed


async def _say(daemon: Daemon, event_id: str, choice: EventChoice, *, is_named: bool) -> list[pb.Problem]:
    def say() -> None:
        named = daemon.store.next_order() if is_named else choice.named
        daemon.choose(daemon.intent.choices.with_event(event_id, choice._replace(named=named)))

    await daemon.require_settings()
    say()
    return list(map(problem_message, await daemon.apply(repeat=say if is_named else None)))


def _event(daemon: Daemon, text: str) -> Event:
    event_id = event_id_of(daemon, text)
    if event_id == NO_EVENT:
        raise InvalidInput("'none' stands for no event, and cannot be changed.")
    return daemon.intent.catalogue.classes[daemon.intent.catalogue.columns[event_id]]


def _id_from(text: str) -> str:
    """Lower-case words of any script, joined by hyphens."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFC", text.lower()))
    return "-".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split())


def _message(catalogue: Catalogue, event: Event) -> pb.Event:
    own, disabled = event.id not in load_catalogue().columns, event.id not in catalogue.names
    return pb.Event(id=event.id, name=event.name, descriptions=event.descriptions, own=own, disabled=disabled)
