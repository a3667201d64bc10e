"""Finds the files to which the user's splits and joins apply."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from eventrec.uris import uri_of
from eventrecd.intent.answers import JOIN, SPLIT, Subject
from eventrecd.intent.provenance import provenance_of
from eventrecd.intent.snapshot import Intent
from eventrecd.store.answers import SubjectOf
from eventrecd.store.files import FileRow
from eventrecd.store.index import Index


class Correction(NamedTuple):
    file_ids: tuple[int, ...]
    """One at which an album starts, or two that share an album."""
    scopes: frozenset[str]


def corrections_in_force(index: Index, intent: Intent, subject_of: SubjectOf) -> list[Correction]:
    """From old to new. Each file that gains or loses one has its folder grouped again."""
    former = {file.id: file for file in index.files.with_corrections()}
    last_anchors = defaultdict(list)
    for file in former.values():
        for answer_id in file.corrections.split():
            last_anchors[answer_id].append(file)
    corrections, files = [], dict(former)
    answer_ids: dict[int, list[str]] = defaultdict(list)
    for answer in intent.answers_in_order:
        if answer.kind in (SPLIT, JOIN) and not answer.retracted and (subject := subject_of(answer.id)):
            sides = [subject.photos, subject.joined] if answer.kind == JOIN else [subject.photos]
            anchors = [anchor for side in sides if (anchor := _first_present(index, side, subject))]
            if len(anchors) < len(sides):  # the photos may have been saved again, which their sidecars have survived
                anchors = last_anchors[answer.id] or _carriers(index, answer.id)
            if len(anchors) == len(sides):
                scopes = frozenset(index.folders.scope_of(anchor.folder_id) for anchor in anchors)
                corrections.append(Correction(tuple(anchor.id for anchor in anchors), scopes))
                for anchor in anchors:
                    files[anchor.id] = anchor
                    answer_ids[anchor.id].append(answer.id)
    with index.transaction():
        for file in files.values():
            if (text := " ".join(answer_ids[file.id])) != file.corrections:
                index.files.save(file, file._replace(corrections=text))
                index.folders.note_change(file.folder_id)
    return corrections


def scopes_linked_to(scope: str, corrections: Sequence[Correction]) -> set[str]:
    """A join can reach into another scope, and the two must then be grouped together."""
    linked, links = {scope}, {each.scopes for each in corrections if len(each.scopes) > 1}
    while more := {other for scopes in links if scopes & linked for other in scopes} - linked:
        linked |= more
    return linked


def _first_present(index: Index, fingerprints: Sequence[str], subject: Subject) -> FileRow | None:
    """Of several copies of a photo, the one where the answer was given, and never one that was a copy then."""
    for fingerprint in fingerprints:
        copies = [(uri_of(file.folder), file) for file in index.files.showing(bytes.fromhex(fingerprint))]
        if copies := [(uri, file) for uri, file in copies if uri not in subject.copy_uris]:
            return max(copies, key=lambda copy: copy[0] in subject.folder_uris)[1]
    return None


def _carriers(index: Index, answer_id: str) -> list[FileRow]:
    stamps = index.stamps.all().items()
    carrying = [key for key, stamp in stamps if any(each.id == answer_id for each in provenance_of(stamp).answers)]
    return index.files.carrying(carrying)
