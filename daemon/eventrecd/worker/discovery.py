"""Finds what the sidecars know of the user's word, and this installation does not."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby

from eventrec.uris import uri_of
from eventrecd.intent.adoption import choices_with, unknown_answers
from eventrecd.intent.answers import JOIN, SPLIT, Answer, Subject
from eventrecd.intent.provenance import provenance_of
from eventrecd.intent.snapshot import Intent
from eventrecd.jobs import UnknownStatements
from eventrecd.store.albums import AlbumRow
from eventrecd.store.files import FileRow
from eventrecd.store.index import Index
from eventrecd.worker.labels import with_outcome


def require_known_statements(index: Index, intent: Intent) -> None:
    """Raises UnknownStatements. What only a dry run has seen does not count."""
    stamps, choices = index.stamps.all(), replace(intent.choices, order=intent.order)
    telling = [
        stamp
        for stamp_id, stamp in stamps.items()
        if (unknown_answers(stamp, intent) or choices_with(choices, [stamp]) != choices)
        and index.stamps.in_use(stamp_id)
    ]
    unknown = (answer for stamp in telling for answer in unknown_answers(stamp, intent))
    latest = {answer.id: answer for answer in sorted(unknown, key=lambda answer: answer.revised)}
    carriers = defaultdict(set)
    for stamp_id, stamp in stamps.items() if latest else ():
        for answer in provenance_of(stamp).answers:
            carriers[answer.id].add(stamp_id)
    answers = [(each, subject) for each in latest.values() if (subject := _subject(index, each, carriers[each.id]))]
    # Splits and joins go first, since they make the albums that the labels are about.
    answers = [each for each in answers if each[0].kind in (SPLIT, JOIN)] or answers
    if answers or choices_with(choices, telling) != choices:
        raise UnknownStatements(telling, answers)


def as_if_adopted(index: Index, intent: Intent, albums: Iterable[AlbumRow]) -> list[AlbumRow]:
    """For a dry run, which adopts nothing, but shows the albums as `tag` would leave them."""
    adopted = Intent(choices_with(intent.choices, index.stamps.all().values()), intent.answers)
    shown = []
    for album in albums:
        for stamp_id, shots in index.files.shots_by_stamp(album.id).items() if album.previewed else ():
            stamp = index.stamps.get(stamp_id)
            label = stamp and provenance_of(stamp).label
            if label and label.id not in intent.answers and not album.answer_id and 2 * shots > album.photos:
                album = album._replace(label=label.event)
        shown.append(with_outcome(album, adopted))
    return shown


def _subject(index: Index, answer: Answer, stamp_ids: set[int]) -> Subject | None:
    files = [file for file in index.files.carrying(stamp_ids) if file.fingerprint]
    if answer.kind == JOIN:
        others = [file for file in files if file.fingerprint != files[0].fingerprint]
        joined = _subject_of(answer, others[:1]).photos
        return (
            _subject_of(answer, files)._replace(photos=_subject_of(answer, files[:1]).photos, joined=joined)
            if others
            else None
        )
    if answer.kind == SPLIT or not files:
        return _subject_of(answer, files[:1]) if files else None
    # The label is about the album in which no photo says otherwise. Its copies elsewhere carry it too.
    albums = []
    for album_id, of_album in groupby(files, lambda file: file.album_id):
        album, carrying = index.albums.get(album_id), list(of_album)
        if album and (answer.retracted or {None, *stamp_ids}.issuperset(index.files.shots_by_stamp(album.id))):
            albums.append((len(carrying), album, carrying))
    copies = tuple({uri_of(file.folder) for file in files})
    if not albums:
        return _subject_of(answer, files)._replace(folder_uris=(), copy_uris=copies)
    _, album, carrying = max(albums, key=lambda each: (each[0], each[1].id))
    subject = _subject_of(answer, index.files.of_album(album.id) if answer.retracted else carrying)
    copy_uris = tuple(uri for uri in copies if uri not in subject.folder_uris)
    return subject._replace(album_id=album.id, start=album.start, end=album.end, copy_uris=copy_uris)


def _subject_of(answer: Answer, files: list[FileRow]) -> Subject:
    shots = [file for file in files if file.is_primary] or files
    given = datetime.fromtimestamp(0, UTC) + timedelta(seconds=min(answer.order // 10**6, 2**37))
    return Subject(
        album_id="",
        folder_uris=tuple(dict.fromkeys(uri_of(file.folder) for file in files)),
        photos=tuple(file.fingerprint.hex() for file in shots if file.fingerprint),
        given=given.isoformat(),
    )
