"""The call that chooses what to ask."""

from collections.abc import Mapping

from eventrec.recognition.reasons import reason_to_ask
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd.daemon import Daemon
from eventrecd.jobs import Priority, Questions
from eventrecd.service.calls import paths_in
from eventrecd.service.messages import explanation_message
from eventrecd.service.pages import span_of, token_for

MOST_QUESTIONS = 100


async def list_questions(daemon: Daemon, request: pb.ListQuestionsRequest) -> pb.ListQuestionsResponse:
    start, stop = span_of(request.page)
    stop = min(stop, MOST_QUESTIONS)
    if start >= stop or not daemon.index.albums.any():
        return pb.ListQuestionsResponse()
    job = Questions(paths_in(daemon, request.uris) if request.uris else (), tuple(daemon.unapplied), start, stop)
    explained, left = await daemon.run(job, Priority.QUERY)
    explanations = [explanation_message(daemon, each) for each in explained]
    names = daemon.intent.catalogue.names
    return pb.ListQuestionsResponse(
        questions=[pb.Question(explanation=e, reason=_reason(e.album, names)) for e in explanations if e.album.id],
        next_page_token=token_for(stop) if stop < min(left, MOST_QUESTIONS) else "",
        left=left,
    )


def _reason(album: pb.Album, names: Mapping[str, str]) -> str:
    if album.erased:
        return f"Another program removed our tag from {album.erased} of its files. An answer writes it again."
    candidates = [(each.event, each.probability) for each in album.candidates]
    return reason_to_ask(album.event or None, album.confidence, candidates, names)
