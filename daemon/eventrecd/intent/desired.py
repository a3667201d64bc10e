"""The one place that says what a file's sidecars should carry."""

from enum import IntEnum
from typing import NamedTuple

from eventrec.recognition.catalogue import NO_EVENT
from eventrec.xmp.record import Stamp
from eventrecd.intent.answers import KEYWORD, LABEL, Answer
from eventrecd.intent.provenance import Provenance, provenance_of, stamp_of
from eventrecd.intent.snapshot import Intent

RETRACTIONS_PER_RECORD = 8


class Erased(IntEnum):
    """What another program did to our tag. We put it back only when the user says so."""

    NO = 0
    TAG_REMOVED = 1
    SIDECAR_DELETED = 2


class FileState(NamedTuple):
    folder: str
    stamp: Stamp | None = None
    """What its sidecars carry now."""
    outdated: bool = False
    """They are to be written even if the stamp stays."""
    previewed: bool = False
    """It was only looked at, by a dry run."""
    undone: int = 0
    """The order of an undo that named this very file, or that it has moved away from."""
    erased: Erased = Erased.NO
    erased_answer: int = 0
    """The order of the answer whose tag was erased; 0 for a guess."""
    is_first: bool = False
    """In its album."""
    is_replaced: bool = False
    """The label in its sidecar was given for other photos, which had its name or its album at the time."""
    corrections: tuple[Answer, ...] = ()
    """The splits and joins at this photo."""


class AlbumState(NamedTuple):
    id: str = ""
    answer: Answer | None = None
    guess: str | None = NO_EVENT
    """By the user's keywords or the model. None while the album has changed and is not judged for tagging."""
    retractions: tuple[Answer, ...] = ()
    overrule: bool = False
    """The user is running `tag` on it, which restores deleted sidecars and replaces another installation's guess."""


class Desired(NamedTuple):
    stamp: Stamp | None
    """None for nothing of ours. Hosts are given its tags, whether or not it is written."""
    writable: bool = True


def desired_tags(file: FileState, album: AlbumState, intent: Intent) -> Desired:
    """Returns the file's own stamp wherever that says the same, so that two installations leave each other alone."""
    if file.previewed:
        return Desired(file.stamp, writable=False)
    found = provenance_of(file.stamp) if file.stamp else Provenance(intent.choices.installation, NO_EVENT, 0)
    answer = _answer_for(file, album, found, intent)
    requested, undone = _requested_and_undone(file, album, found, intent)
    if not (requested or (answer and answer.order > undone)):
        return Desired(None if undone or intent.owns(found) else _retractions_only(file, found, intent))

    event, author = _event_and_author(file, album, answer, found, intent)
    if event is None:
        return Desired(file.stamp, writable=not file.erased)
    tag = None if _is_disabled_elsewhere(file, album, event, found, intent) else intent.tag_of(event)
    answers = _answers_to_carry(file, album, answer, found, intent)
    if not (tag or any(_needs_a_record(each, file, found) for each in answers)):
        return Desired(None)
    provenance = Provenance(
        author if tag else intent.choices.installation,
        event,
        requested,
        intent.named(event),
        intent.choices.rooted,
        answers,
        ((found.event, intent.named(found.event)),) if intent.is_removed(found.event) else (),
    )
    return Desired(_stamp(file, (tag,) if tag else (), provenance), _may_write(file, album, answer))


def _answer_for(file: FileState, album: AlbumState, found: Provenance, intent: Intent) -> Answer | None:
    """The album's answer, unless the file has come with one that the album's does not overrule."""
    carried = found.label and intent.latest_version(found.label)
    if not carried or carried.retracted or intent.is_removed(carried.event):
        return album.answer
    if intent.owns(found):
        return album.answer or (None if file.is_replaced else carried)
    return album.answer if album.answer and album.answer.order > carried.order else carried


def _requested_and_undone(file: FileState, album: AlbumState, found: Provenance, intent: Intent) -> tuple[int, int]:
    """The order of the request for tags that is in force, or 0; and that of the latest undo."""
    requested, undone = intent.requests_at(file.folder)
    requested = max(requested, intent.choices.tagged_albums.get(album.id, 0), found.requested)
    undone = max(undone, file.undone)
    if undone and not intent.owns(found):  # our undo removed all that it found, so this was asked for since
        requested = max(requested, undone + 1)
    return requested if requested > undone else 0, undone


def _event_and_author(
    file: FileState, album: AlbumState, answer: Answer | None, found: Provenance, intent: Intent
) -> tuple[str | None, str]:
    """The event is None where the stamp must stay as it is."""
    this = intent.choices.installation
    if answer:
        is_carried = found.label is not None and found.label.id == answer.id
        return answer.event, found.installation if is_carried else this
    has_guess = file.stamp and file.stamp.tags and not found.label and not intent.is_removed(found.event)
    may_replace = intent.owns(found) or (album.overrule and _can_second_guess(found, intent))
    if file.stamp and has_guess and not (album.guess and may_replace):
        event = found.event or intent.event_called(file.stamp.tags[0].rpartition("|")[2])
        return event if event in intent.catalogue.columns else None, found.installation
    return album.guess, this


def _can_second_guess(found: Provenance, intent: Intent) -> bool:
    """A record of format 1 may hold an answer. An event that came with the sidecars came without its descriptions."""
    column = intent.catalogue.columns.get(found.event)
    return bool(found.installation and column is not None and intent.catalogue.classes[column].descriptions)


def _is_disabled_elsewhere(file: FileState, album: AlbumState, event: str, found: Provenance, intent: Intent) -> bool:
    is_untagged_there = file.stamp and not file.stamp.tags and event == found.event and not intent.owns(found)
    return bool(is_untagged_there) and not album.overrule


def _answers_to_carry(
    file: FileState, album: AlbumState, answer: Answer | None, found: Provenance, intent: Intent
) -> tuple[Answer, ...]:
    if not (found.answers or album.retractions or file.corrections):
        return (answer,) if answer else ()
    carried = {intent.latest_version(each) for each in found.answers}
    others = {each for each in carried if not (intent.owns(found) and each.id in intent.answers)}
    corrections = {each for each in others if each.kind != LABEL and not each.retracted}
    retractions = {*album.retractions, *(each for each in carried if each.retracted)}
    latest = sorted(retractions, key=lambda each: (each.revised, each.id))[-RETRACTIONS_PER_RECORD:]
    return (*filter(None, [answer]), *sorted({*corrections, *file.corrections}), *latest)


def _needs_a_record(answer: Answer, file: FileState, found: Provenance) -> bool:
    """Even without a tag. Other installations must hear of a retraction, but one file of the album is enough."""
    is_about_album = answer.kind in (LABEL, KEYWORD)
    is_only_record = answer in found.answers and not (file.stamp and file.stamp.tags) and not found.label
    return not (answer.retracted and is_about_album) or file.is_first or is_only_record


def _retractions_only(file: FileState, found: Provenance, intent: Intent) -> Stamp | None:
    """For a file that another installation wrote only because of an answer, which it would otherwise write again."""
    retractions = tuple(each for each in map(intent.latest_version, found.answers) if each.retracted)
    return _stamp(file, (), Provenance(found.installation, NO_EVENT, 0, answers=retractions)) if retractions else None


def _may_write(file: FileState, album: AlbumState, answer: Answer | None) -> bool:
    if not file.erased or (answer and answer.order > file.erased_answer):
        return True
    return file.erased == Erased.SIDECAR_DELETED and album.overrule


def _stamp(file: FileState, tags: tuple[str, ...], provenance: Provenance) -> Stamp:
    if file.stamp and file.stamp.tags == tags:
        found = provenance_of(file.stamp)
        # A record of format 1 names no event. It gets one when a scan has found it, not at the upgrade itself.
        if found.answers == provenance.answers and (
            found.event == provenance.event or not (found.event or file.outdated)
        ):
            return file.stamp
    return stamp_of(tags, provenance)
