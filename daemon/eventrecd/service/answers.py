"""The calls that give, list and retract answers."""

from datetime import UTC, datetime

from eventrec.client.ids import new_id
from eventrec.errors import EventrecError, InvalidInput, NotFound
from eventrec.recognition.catalogue import NO_EVENT
from eventrec.uris import path_of, readable
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd.daemon import Daemon
from eventrecd.intent.answers import ANSWER_ID, JOIN, KEYWORD, LABEL, SKIP, SPLIT, Answer, Subject
from eventrecd.lookups import Problem
from eventrecd.service.calls import path_in
from eventrecd.service.events import event_id_of
from eventrecd.service.library import meet_album
from eventrecd.service.messages import problem_message
from eventrecd.service.pages import page_of
from eventrecd.store.albums import AlbumRow

_KEYWORD_PREFIX = f"{KEYWORD}-"


async def answer_album(daemon: Daemon, request: pb.AnswerAlbumRequest) -> pb.Answer:
    answer_id = _checked_id(request.request_id)
    if answer_id in daemon.intent.answers and (stored := daemon.store.answer_files.read(answer_id)):
        return await _applied(daemon, *stored, wait=request.wait)
    event = _enabled_event(daemon, request.event) if request.event else ""
    kind, subject = await _kind_and_subject(daemon, request)
    # Saying the same thing twice in a row is one answer, so a retry without an id is harmless too.
    for latest in daemon.intent.standing_answers[-1:]:
        stored = daemon.store.answer_files.read(latest.id) if (latest.kind, latest.event) == (kind, event) else None
        if stored and stored[1]._replace(given=subject.given, retraction_id="") == subject:
            answer_id = latest.id
    order = daemon.store.next_order()
    daemon.store.save_answers([(answer := Answer(answer_id, kind, event, order, order), subject)])
    return await _applied(daemon, answer, subject, wait=request.wait)


def list_answers(daemon: Daemon, request: pb.ListAnswersRequest) -> pb.ListAnswersResponse:
    by_keywords = (album for album in daemon.index.albums.labelled() if not album.answer_id)
    page, token = page_of([*reversed(daemon.intent.standing_answers), *by_keywords], request.page)
    response = pb.ListAnswersResponse(next_page_token=token)
    for each in page:
        if isinstance(each, AlbumRow):
            response.answers.append(_keyword_message(each))
        elif isinstance(each, Answer) and (stored := daemon.store.answer_files.read(each.id)):
            response.answers.append(_message(*stored))
    return response


async def retract_answer(daemon: Daemon, request: pb.RetractAnswerRequest) -> pb.Answer:
    request_id, order = _checked_id(request.request_id), daemon.store.next_order()
    is_keyword = request.id.startswith(_KEYWORD_PREFIX)
    answer_id = request_id if is_keyword else request.id  # the retraction of keywords is an answer of its own
    stored = daemon.store.answer_files.read(answer_id) if answer_id in daemon.intent.answers else None
    album = daemon.index.albums.get(request.id.removeprefix(_KEYWORD_PREFIX)) if is_keyword else None
    if stored and stored[0].retracted and stored[1].retraction_id == request_id:
        return await _applied(daemon, *stored, wait=request.wait)
    if stored and not stored[0].retracted:
        answer, subject = stored
    elif album and album.label and not album.answer_id:
        answer, subject = Answer(answer_id, KEYWORD, album.label, order, order), _subject(daemon, album.id)
    else:
        raise NotFound(f"There is no answer {request.id!r}. `eventrec answers` lists them.")
    answer, subject = answer._replace(revised=order, retracted=True), subject._replace(retraction_id=request_id)
    daemon.store.save_answers([(answer, subject)])
    return await _applied(daemon, answer, subject, wait=request.wait)


async def _kind_and_subject(daemon: Daemon, request: pb.AnswerAlbumRequest) -> tuple[str, Subject]:
    album_id = (await meet_album(daemon, request.album)).id
    subject = _subject(daemon, album_id)
    if request.event:
        typical, irrelevant = (
            tuple(subject.photos[position] for position in _positions(daemon, album_id, list(uris)))
            for uris in (request.typical_uris, request.irrelevant_uris)
        )
        return LABEL, subject._replace(typical=typical, irrelevant=irrelevant)
    if request.skip:
        return SKIP, subject
    if request.split_at_uri:
        if not (position := _positions(daemon, album_id, [request.split_at_uri])[0]) > 0:
            raise InvalidInput("That is the album's first photo. Name the first photo of the second part.")
        return SPLIT, subject._replace(photos=subject.photos[position:])
    if request.HasField("join"):
        other = _subject(daemon, (await meet_album(daemon, request.join)).id)
        if other.album_id == album_id:
            raise InvalidInput("Those are already one album. Name two different ones.")
        folder_uris = tuple(dict.fromkeys((*subject.folder_uris, *other.folder_uris)))
        copy_uris = tuple(sorted({*subject.copy_uris, *other.copy_uris}.difference(folder_uris)))
        return JOIN, subject._replace(joined=other.photos, folder_uris=folder_uris, copy_uris=copy_uris)
    raise InvalidInput('Give the answer: an event or "none", a skip, a split or a join.')


def _subject(daemon: Daemon, album_id: str) -> Subject:
    index = daemon.index
    album, pictures = index.albums.get(album_id), [shot.fingerprint for shot in index.files.shots_of(album_id)]
    if not (album and pictures):
        raise NotFound("The album's photos have just moved or gone. Answer again in a moment.")
    folder_uris = tuple(album.folder_uris.split())
    others = filter(None, map(index.albums.get, index.files.count_by_album(pictures).keys() - {album_id}))
    copy_uris = tuple(sorted({uri for other in others for uri in other.folder_uris.split()}.difference(folder_uris)))
    given = datetime.now(UTC).isoformat(timespec="seconds")
    return Subject(
        album_id, folder_uris, tuple(each.hex() for each in pictures), given, album.start, album.end, copy_uris
    )


async def _applied(daemon: Daemon, answer: Answer, subject: Subject, *, wait: bool) -> pb.Answer:
    def repeat() -> None:
        if not (current := daemon.intent.answers[answer.id]).retracted:
            order = daemon.store.next_order()
            daemon.store.save_answers([(current._replace(order=order, revised=order), subject)])

    applying, message = daemon.apply(subject.album_id, answer, repeat), _message(answer, subject)
    if wait:
        try:
            problems = await applying
        except EventrecError as error:
            folder = path_of(next(iter(subject.folder_uris), "file:///"))
            problems = [Problem(folder, f"This is saved, and the tags follow as soon as they can. {error}")]
        message.problems.extend(map(problem_message, problems))
    return message


def _checked_id(request_id: str) -> str:
    if request_id and (not ANSWER_ID.fullmatch(request_id) or request_id.startswith(_KEYWORD_PREFIX)):
        raise InvalidInput("A request's id has up to 64 letters, digits and hyphens. A UUID will do.")
    return request_id or new_id()


def _enabled_event(daemon: Daemon, text: str) -> str:
    event = event_id_of(daemon, text)
    if event != NO_EVENT and event not in daemon.intent.catalogue.names:
        raise InvalidInput(f"The event {event!r} is disabled. Run `eventrec events enable {event}` first.")
    return event


def _positions(daemon: Daemon, album_id: str, uris: list[str]) -> list[int]:
    """The places of these files' shots among the album's photos."""
    files = daemon.index.files.of_album(album_id) if uris else []
    shots = {position: number for number, position in enumerate(file.position for file in files if file.is_primary)}
    places = {file.path: shots[file.position] for file in files if not file.video}
    paths = [path_in(daemon, uri) for uri in uris]
    for path in (path for path in paths if path not in places):
        raise InvalidInput(f"{readable(path)} is not a photo of that album. Name one that is.")
    return [places[path] for path in paths]


def _message(answer: Answer, subject: Subject) -> pb.Answer:
    return pb.Answer(
        id=answer.id,
        kind=answer.kind,
        event=answer.event,
        album_id=subject.album_id,
        folder_uris=subject.folder_uris,
        given=subject.given,
    )


def _keyword_message(album: AlbumRow) -> pb.Answer:
    return pb.Answer(
        id=_KEYWORD_PREFIX + album.id,
        kind=KEYWORD,
        event=album.label or "",
        album_id=album.id,
        folder_uris=album.folder_uris.split(),
        given=datetime.fromtimestamp(album.touched, UTC).isoformat(timespec="seconds"),
    )
