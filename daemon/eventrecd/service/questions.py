"""The call that chooses what to ask."""

from collections.abc import Sequence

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
    return pb.ListQuestionsResponse(
        questions=[pb.Question(explanation=each, reason=_reason(each)) for each in explanations if each.album.id],
        next_page_token=token_for(stop) if stop < min(left, MOST_QUESTIONS) else "",
        left=left,
    )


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
