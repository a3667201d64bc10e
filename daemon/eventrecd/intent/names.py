"""The tags and titles that follow from an album's event, name, place and trip."""

from typing import NamedTuple

from eventrec.naming.languages import TRIP, phrasebook
from eventrec.naming.titles import kind_at_place, name_tag
from eventrecd.intent.choices import Style
from eventrecd.intent.provenance import Role
from eventrecd.intent.snapshot import Intent


class Occasion(NamedTuple):
    """What tells an album, or a trip, from others of its kind."""

    start: float | None = None
    name: str = ""
    """The user's."""
    place: str = ""
    """Only one that is known to be away from home, since hosts export tags."""
    is_town: bool = False


def album_tags(event: str | None, album: Occasion, trip: Occasion | None, intent: Intent) -> dict[str, str]:
    """By role, and with the kind first."""
    style, tags = intent.choices.style, dict[str, str]()
    name = album.name
    if kind_tag := intent.tag_of(event):
        tags[Role.KIND] = kind_tag
        if not name and album.start is not None:
            name = kind_at_place(
                intent.catalogue.names[event or ""], album.place, style.language, is_town=album.is_town
            )
    if name and style.name_tags:
        tags[Role.NAME] = name_tag(style.tag_root, album.start, name, False, style.language)
    return tags | {
        role: tag for role, tag in (trip_tags(trip, style) if trip else {}).items() if tag not in tags.values()
    }


def trip_tags(trip: Occasion, style: Style) -> dict[str, str]:
    kind = phrasebook(style.language).kinds[TRIP]
    tags: dict[str, str] = {Role.TRIP: f"{style.tag_root}|{kind}"}
    if style.name_tags:
        tags[Role.TRIP_NAME] = name_tag(
            style.tag_root, trip.start, trip.name or trip.place or kind, True, style.language
        )
    return tags
