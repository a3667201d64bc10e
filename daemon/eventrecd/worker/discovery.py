"""Finds what the sidecars know of the user's word, and this installation does not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby

from eventrec.uris import uri_of
from eventrec.xmp.record import Stamp
from eventrecd.digests import digest
from eventrecd.intent.adoption import choices_with, unknown_answers
from eventrecd.intent.answers import CORRECTIONS, JOIN, MOVE, MOVE_TARGET, NAME, STATEMENTS, TRIP_NAME, Answer, Subject
from eventrecd.intent.provenance import Role, provenance_of, tags_by_role
from eventrecd.intent.snapshot import Intent
from eventrecd.jobs import UnknownStatements
from eventrecd.store.albums import AlbumRow
from eventrecd.store.files import FileRow
from eventrecd.store.index import Index
from eventrecd.worker.labels import with_outcome

_DATE_IN_NAME_TAG = re.compile(r"^\d{4}-\d\d(-\d\d)? ")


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
    unknown = (answer._replace(kind=MOVE) if answer.kind == MOVE_TARGET else answer for answer in unknown)
    latest = {answer.id: answer for answer in sorted(unknown, key=lambda answer: answer.revised)}
    carriers = defaultdict(set)
    for stamp_id, stamp in stamps.items() if latest else ():
        for answer in provenance_of(stamp).answers:
            carriers[answer.id].add(stamp_id)
    answers = [(each, subject) for each in latest.values() if (subject := _subject(index, each, carriers[each.id]))]
    # Corrections go first, since they make the albums that the labels are about.
    answers = [each for each in answers if each[0].kind in CORRECTIONS] or answers or list(_taken_off(index, intent))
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
    if not files:
        return None
    if answer.kind in CORRECTIONS:
        return _correction_subject(index, answer, files)
    title = _title_in(map(index.stamps.get, (file.stamp_id for file in files)), answer)
    if answer.kind in (NAME, TRIP_NAME) and answer.event and not (title or answer.retracted):
        return None  # no tag holds the name, so it stays with the installation that knows it
    if answer.kind in STATEMENTS and answer.kind != NAME:
        first, *others = dict.fromkeys(file.album_id or "" for file in files)
        return _subject_of(answer, files)._replace(album_id=first, other_album_ids=tuple(others), title=title)
    # It is about the album in which no photo says otherwise. Its copies elsewhere carry it too.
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
    return subject._replace(album_id=album.id, start=album.start, end=album.end, copy_uris=copy_uris, title=title)


def _correction_subject(index: Index, answer: Answer, files: list[FileRow]) -> Subject | None:
    """None for a join or a move whose other side this installation does not know."""
    shots = [file for file in files if file.is_primary] or files
    if answer.kind == MOVE:
        target = answer._replace(kind=MOVE_TARGET)
        stamps = {file.id: index.stamps.get(file.stamp_id) for file in shots}
        others = [file for file in shots if (stamp := stamps[file.id]) and target in provenance_of(stamp).answers]
        own = [file for file in shots if file not in others]
    else:
        own = shots[:1]
        others = [file for file in shots if answer.kind == JOIN and file.fingerprint != own[0].fingerprint]
    if not own or ((answer.kind == JOIN or answer.event) and not others):
        return None
    photos, joined = _subject_of(answer, own).photos, _subject_of(answer, others[:1]).photos
    return _subject_of(answer, files)._replace(photos=photos, joined=joined)


def _title_in(stamps: Iterable[Stamp | None], answer: Answer) -> str:
    """A name is carried only by its tag, so that the record holds none of the user's text."""
    role = {NAME: Role.NAME, TRIP_NAME: Role.TRIP_NAME}.get(answer.kind) if answer.event else None
    tags = Counter(filter(None, (tags_by_role(stamp).get(role) for stamp in stamps))) if role else Counter()
    return _DATE_IN_NAME_TAG.sub("", max(tags, key=tags.__getitem__, default="").rpartition("|")[2])


def _taken_off(index: Index, intent: Intent) -> Iterator[tuple[Answer, Subject]]:
    """Taking the tag off some of an album's photos moves them out of it. Taking it off most is a question instead."""
    for album_id, of_album in groupby(index.files.taken_off(), lambda file: file.album_id):
        album, positions = index.albums.get(album_id), {file.position for file in of_album}
        if album and not album.apart and 2 * len(positions) < album.photos:
            shots = [file for file in index.files.of_album(album.id) if file.is_primary and file.position in positions]
            order, now = intent.order + 1, datetime.now(UTC).isoformat(timespec="seconds")
            answer = Answer(f"off-{digest(album.id, order).hex()}", MOVE, "", order, order)
            if shots:
                yield answer, _subject_of(answer, shots)._replace(album_id=album.id, given=now)


def _subject_of(answer: Answer, files: list[FileRow]) -> Subject:
    shots = [file for file in files if file.is_primary] or files
    given = datetime.fromtimestamp(0, UTC) + timedelta(seconds=min(answer.order // 10**6, 2**37))
    return Subject(
        album_id="",
        folder_uris=tuple(dict.fromkeys(uri_of(file.folder) for file in files)),
        photos=tuple(file.fingerprint.hex() for file in shots if file.fingerprint),
        given=given.isoformat(),
    )
