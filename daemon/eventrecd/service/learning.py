"""The calls on questions and answers."""

import asyncio
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eventrec.errors import InvalidInput, NotFound
from eventrec.recognition.catalogue import NO_EVENT
from eventrec.uris import path_of, readable
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd.daemon import Daemon
from eventrecd.jobs import Apply, Priority, Questions
from eventrecd.service.calls import path_in, paths_in
from eventrecd.service.events import checked, event_id_of
from eventrecd.service.library import meet_album
from eventrecd.service.messages import explanation_message, problem_message
from eventrecd.service.pages import page_of, span_of, token_for
from eventrecd.store.answers import JOIN, LABEL, SKIP, SPLIT, Answer, answer_from_json, new_answer_id
from eventrecd.store.choices import events_from_json
from eventrecd.store.documents import BadDocument, document_bytes, read_document
from eventrecd.store.lookups import file_at

MOST_QUESTIONS = 100
LARGEST_IMPORT_BYTES = 200_000_000


async def list_questions(daemon: Daemon, request: pb.ListQuestionsRequest) -> pb.ListQuestionsResponse:
    start, stop = span_of(request.page)
    stop = min(stop, MOST_QUESTIONS)
    if start >= stop or not daemon.index.row("SELECT 1 FROM albums LIMIT 1"):
        return pb.ListQuestionsResponse()
    job = Questions(paths_in(daemon, request.uris) if request.uris else (), tuple(daemon.unapplied), start, stop)
    explained, more = await daemon.run(job, Priority.QUERY)
    explanations = [explanation_message(daemon, each) for each in explained]
    return pb.ListQuestionsResponse(
        questions=[pb.Question(explanation=each, reason=_reason(each)) for each in explanations if each.album.id],
        next_page_token=token_for(stop) if more and stop < MOST_QUESTIONS else "",
    )


async def answer_album(daemon: Daemon, request: pb.AnswerAlbumRequest) -> pb.Answer:
    event = _enabled_event(daemon, request.event) if request.event else ""
    album = await meet_album(daemon, request.album)
    photos = _fingerprints(daemon, album)
    answer = Answer(new_answer_id(), LABEL, event, album.id, tuple(album.folder_uris), photos)
    if event:
        typical, irrelevant = (
            tuple(photos[_position(daemon, album, uri)] for uri in uris)
            for uris in (request.typical_uris, request.irrelevant_uris)
        )
        answer = answer._replace(typical=typical, irrelevant=irrelevant)
    elif request.skip:
        answer = answer._replace(kind=SKIP)
    elif request.split_at_uri:
        if not (position := _position(daemon, album, request.split_at_uri)) > 0:
            raise InvalidInput("That is the album's first photo. Name the first photo of the second part.")
        answer = answer._replace(kind=SPLIT, photos=photos[position:])
    elif request.HasField("join"):
        other = await meet_album(daemon, request.join)
        if other.id == album.id:
            raise InvalidInput("Those are already one album. Name two different ones.")
        folder_uris = tuple(dict.fromkeys((*album.folder_uris, *other.folder_uris)))
        answer = answer._replace(kind=JOIN, joined=_fingerprints(daemon, other), folder_uris=folder_uris)
    else:
        raise InvalidInput('Give the answer: an event or "none", a skip, a split or a join.')
    daemon.answers.add([answer])
    return await _applied(daemon, answer, Apply(album.id if event else None, time.time()), request.wait)


def list_answers(daemon: Daemon, request: pb.ListAnswersRequest) -> pb.ListAnswersResponse:
    page, token = page_of(daemon.answer_ids[::-1], request.page)
    return pb.ListAnswersResponse(
        answers=map(_message, filter(None, map(daemon.answers.get, page))), next_page_token=token
    )


async def retract_answer(daemon: Daemon, request: pb.RetractAnswerRequest) -> pb.Answer:
    return await _applied(daemon, daemon.answers.remove(request.id), Apply(), request.wait)


def export_answers(daemon: Daemon, request: pb.TransferRequest) -> pb.TransferResponse:
    path = path_of(request.uri)
    events = {event_id: choice._asdict() for event_id, choice in daemon.choices.events.items()}
    answers = [answer._asdict() for answer in daemon.answers.all()]
    if os.path.lexists(path):
        raise InvalidInput(f"{readable(path)} exists, and is never replaced. Choose a new name.")
    with open(path, "xb") as file:
        file.write(document_bytes(events=events, answers=answers))
    return pb.TransferResponse(answers=len(answers), events=len(events))


async def import_answers(daemon: Daemon, request: pb.TransferRequest) -> pb.TransferResponse:
    """All or nothing. An event that is already here keeps its name."""
    path = Path(path_of(request.uri))
    if not path.is_file():
        raise NotFound(f"There is no file {readable(str(path))}. Name one that `eventrec answers export` wrote.")
    if path.stat().st_size > LARGEST_IMPORT_BYTES:
        raise InvalidInput(
            f"{readable(str(path))} is over 200 MB, so it is no export. Check that it is the right file."
        )
    choices = daemon.choices
    try:
        document = read_document(path)
        events = events_from_json(document["events"])
        answers = [answer_from_json(fields) for fields in document["answers"]]
        for event_id in sorted(events.keys() - choices.events.keys()):
            choice = checked(choices.catalogue(daemon.settings), event_id, events[event_id])
            choices = replace(choices, events=choices.events | {event_id: choice})
    except BadDocument as error:
        raise InvalidInput(f"{error} Nothing was imported.") from error
    except (KeyError, TypeError, ValueError, InvalidInput) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InvalidInput(f"{path} is not a usable export: {cause}. Nothing was imported.") from error
    daemon.choose(choices)
    known = set(daemon.answer_ids)
    await asyncio.to_thread(daemon.answers.add, [answer for answer in answers if answer.id not in known])
    await daemon.apply(Apply())
    return pb.TransferResponse(answers=len(answers), events=len(events))


async def _applied(daemon: Daemon, answer: Answer, job: Apply, wait: bool) -> pb.Answer:
    applying = daemon.apply(job, answer)
    message = _message(answer)
    if wait:
        message.problems.extend(map(problem_message, await applying))
    return message


def _enabled_event(daemon: Daemon, text: str) -> str:
    event = event_id_of(daemon, text)
    if event != NO_EVENT and event not in daemon.catalogue.names:
        raise InvalidInput(f"The event {event!r} is disabled. Run `eventrec events enable {event}` first.")
    return event


def _fingerprints(daemon: Daemon, album: pb.Album) -> tuple[str, ...]:
    query = "SELECT lower(hex(fingerprint)) FROM files WHERE album_id = ? AND is_primary ORDER BY position"
    if fingerprints := tuple(daemon.index.column(query, album.id)):
        return fingerprints
    raise NotFound("The album's photos have just moved or gone. Answer again in a moment.")


def _position(daemon: Daemon, album: pb.Album, uri: str) -> int:
    """The place of a file's shot among the album's photos."""
    file = file_at(daemon.index, path := path_in(daemon, uri))
    if file is None or file["album_id"] != album.id or file["video"]:
        raise InvalidInput(f"{readable(path)} is not a photo of that album. Name one that is.")
    query = "SELECT count(*) FROM files WHERE album_id = ? AND position < ? AND is_primary"
    return int(daemon.index.value(query, album.id, file["position"]))


def _reason(explanation: pb.Explanation) -> str:
    album = explanation.album
    guesses: Sequence[pb.Candidate] = album.candidates
    if album.erased:
        return f"Another program removed our tag from {album.erased} of its files. An answer writes it again."
    if album.event:
        return "It is tagged, but not by a wide margin."
    if len(guesses) > 1 and guesses[1].probability > guesses[0].probability / 3:
        return f"It could be {guesses[0].name} or {guesses[1].name}."
    return f"It may be {guesses[0].name}, but that is too unsure for a tag." if guesses else "It has no tag."


def _message(answer: Answer) -> pb.Answer:
    return pb.Answer(
        id=answer.id,
        kind=answer.kind,
        event=answer.event,
        album_id=answer.album_id,
        folder_uris=answer.folder_uris,
        given=answer.given.isoformat(timespec="seconds"),
    )
