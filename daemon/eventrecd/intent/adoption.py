"""Takes over what the user said on another installation, as the sidecars report it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from eventrec.errors import InvalidInput
from eventrec.tags import check_tag
from eventrec.xmp.record import Stamp
from eventrecd.intent.answers import Answer
from eventrecd.intent.choices import Choices, EventChoice
from eventrecd.intent.provenance import Provenance, Role, provenance_of, tags_by_role
from eventrecd.intent.snapshot import Intent


def unknown_answers(stamp: Stamp, intent: Intent) -> list[Answer]:
    """Those that we lack, or have in an earlier version."""
    carried = provenance_of(stamp).answers
    return [each for each in carried if each.id not in intent.answers or intent.answers[each.id].revised < each.revised]


def choices_with(choices: Choices, stamps: Iterable[Stamp]) -> Choices:
    """The later of our word and the stamps' on the style and on each event. Our next statement will follow them all."""
    for stamp in stamps:
        found = provenance_of(stamp)
        if found.latest_order > choices.order:
            choices = replace(choices, order=found.latest_order)
        for event, order in found.removed:
            known = choices.events.get(event)
            if known and order > known.named:
                choices = choices.with_event(event, known._replace(removed=True, named=order))
        if found.style and found.styled and (found.styled, found.style) > (choices.styled, choices.style):
            choices = replace(choices, style=found.style, styled=found.styled)
        if tag := tags_by_role(stamp).get(Role.KIND):
            with suppress(InvalidInput):  # someone has edited the record
                check_tag(tag)
                choices = _with_name(choices, found, tag)
    return choices


def _with_name(choices: Choices, found: Provenance, tag: str) -> Choices:
    root, _, name = tag.rpartition("|")
    # A record of format 1 has no orders, but its root is still the user's word if they have said nothing here.
    if root and root != choices.style.tag_root and not (found.style or choices.upgraded or choices.styled):
        choices = replace(choices, style=choices.style._replace(tag_root=root), styled=1)
    known = choices.events.get(found.event, EventChoice(""))
    if found.event and found.named and (found.named, name) > (known.named, known.name):
        choices = choices.with_event(found.event, known._replace(name=name, named=found.named, removed=False))
    return choices
