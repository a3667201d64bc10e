"""Takes over what the user said on another installation, as the sidecars report it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from eventrec.errors import InvalidInput
from eventrec.recognition.catalogue import NO_EVENT
from eventrec.tags import check_tag
from eventrec.xmp.record import Stamp
from eventrecd.intent.answers import Answer
from eventrecd.intent.choices import Choices, EventChoice
from eventrecd.intent.provenance import provenance_of
from eventrecd.intent.snapshot import Intent


def unknown_answers(stamp: Stamp, intent: Intent) -> list[Answer]:
    """Those that we lack, or have in an earlier version."""
    carried = provenance_of(stamp).answers
    return [each for each in carried if each.id not in intent.answers or intent.answers[each.id].revised < each.revised]


def choices_with(choices: Choices, stamps: Iterable[Stamp]) -> Choices:
    """The later of our word and the stamps' on the root and on each event. Our next statement will follow them all."""
    for stamp in stamps:
        found = provenance_of(stamp)
        if found.latest_order > choices.order:
            choices = replace(choices, order=found.latest_order)
        for event, order in found.removed:
            known = choices.events.get(event)
            if known and order > known.named:
                choices = choices.with_event(event, known._replace(removed=True, named=order))
        if stamp.tags and found.event != NO_EVENT:
            with suppress(InvalidInput):  # someone has edited the record
                check_tag(stamp.tags[0])
                choices = _with_root_and_name(choices, stamp)
    return choices


def _with_root_and_name(choices: Choices, stamp: Stamp) -> Choices:
    found = provenance_of(stamp)
    root, _, name = stamp.tags[0].rpartition("|")
    # A record of format 1 has no orders, but its root is still the user's word if they have said nothing here.
    rooted = found.rooted or int(not found.installation and not choices.upgraded and root != choices.tag_root)
    if root and (rooted, root) > (choices.rooted, choices.tag_root) and rooted:
        choices = replace(choices, tag_root=root, rooted=rooted)
    known = choices.events.get(found.event, EventChoice(""))
    if found.event and found.named and (found.named, name) > (known.named, known.name):
        choices = choices.with_event(found.event, known._replace(name=name, named=found.named, removed=False))
    return choices
