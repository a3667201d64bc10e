"""What the page can ask for. Requests and responses are the gRPC API's messages, as JSON."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from eventrec.client.api import Client
from eventrec.errors import EventrecError, InvalidInput, NotFound
from eventrec.review.answers import Answers
from eventrec.review.archive import best_photos
from eventrec.review.presence import Presence
from eventrec.review.thumbnails import Thumbnails
from eventrec.uris import path_of
from eventrec.v1 import eventrec_pb2 as pb

Request = TypeVar("Request", bound=Message)

# None of these makes the daemon read or write a file that the caller names.
_PASSED_ON: dict[str, type[Message]] = {
    "AddEvent": pb.AddEventRequest,
    "ExplainAlbum": pb.AlbumRef,
    "GetAlbum": pb.AlbumRef,
    "GetEvent": pb.GetEventRequest,
    "GetPhoto": pb.GetPhotoRequest,
    "GetTrip": pb.AlbumRef,
    "ListAlbums": pb.ListAlbumsRequest,
    "ListAnswers": pb.ListAnswersRequest,
    "ListEvents": pb.ListEventsRequest,
    "ListPhotos": pb.ListPhotosRequest,
    "ListProblems": pb.ListProblemsRequest,
    "ListQuestions": pb.ListQuestionsRequest,
    "ListTimeline": pb.ListTimelineRequest,
    "Search": pb.SearchRequest,
}
_ANSWERS: dict[str, type[Message]] = {
    "AnswerAlbum": pb.AnswerAlbumRequest,
    "MovePhotos": pb.MovePhotosRequest,
    "RetractAnswer": pb.RetractAnswerRequest,
}


class Backend:
    def __init__(self, client: Client, chosen_albums: Sequence[str] = ()) -> None:
        self._client = client
        self._chosen_albums = list(chosen_albums)
        self._answers = Answers(client)
        self._thumbnails = Thumbnails()
        self.presence = Presence()

    def call(self, route: str, body: bytes) -> object:
        def pass_on(name: str, request_type: type[Message]) -> Any:
            return self._client.call(getattr(self._client.stub, name), _parse(body, request_type()))

        match route.split("/"):
            case ["rpc", name] if name in _PASSED_ON:
                return _plain(pass_on(name, _PASSED_ON[name]))
            case ["rpc", name] if name in _ANSWERS:
                return _plain(self._answers.give(lambda: pass_on(name, _ANSWERS[name])))
            case ["written" | "retry" as action]:
                return list(map(_plain, self._answers.wait(retry=action == "retry")))
            case ["chosen"]:
                return self._chosen_albums
            case ["status"]:
                return self.status()
        raise NotFound(f"The review page has no call {route!r}.")

    def best_photos(self, album_id: str, count: int) -> AbstractContextManager[Path]:
        return best_photos(self._client, album_id, count)

    def thumbnail(self, photo_id: int, size: str) -> bytes:
        """The path comes from the daemon's index, never from the browser."""
        photo = self._client.call(self._client.stub.GetPhoto, pb.GetPhotoRequest(id=photo_id))
        return self._thumbnails.jpeg(path_of(photo.uri), size)

    def status(self) -> dict[str, Any]:
        """The daemon's, with `problems` for the sidecars that this run's answers have not reached."""
        try:
            return _plain(self._client.status()) | {"problems": list(map(_plain, self._answers.problems()))}
        except EventrecError as error:
            return {"error": str(error)}

    def finish(self) -> list[pb.Problem]:
        """Returns once every answer is in the sidecars, with those that could not be written."""
        try:
            return self._answers.finish()
        finally:
            self._thumbnails.close()


def _parse(body: bytes, request: Request) -> Request:
    try:
        return json_format.Parse(body, request)
    except (json_format.ParseError, ValueError) as error:
        raise InvalidInput(f"The request is malformed: {error}") from error


def _plain(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
