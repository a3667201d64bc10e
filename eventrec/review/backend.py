"""What the page can ask for. Requests and responses are the gRPC API's messages, as JSON."""

import json
from collections.abc import Sequence
from typing import TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from eventrec.client.api import Client
from eventrec.errors import EventrecError, InvalidInput, NotFound
from eventrec.review.answers import AnswerQueue, Trouble
from eventrec.review.presence import Presence
from eventrec.review.thumbnails import Thumbnails
from eventrec.uris import path_of
from eventrec.v1 import eventrec_pb2 as pb

Request = TypeVar("Request", bound=Message)

# None of these makes the daemon read or write a file that the caller names.
_PASSED_ON: dict[str, type[Message]] = {
    "AddEvent": pb.AddEventRequest,
    "CountAlbums": pb.CountAlbumsRequest,
    "ExplainAlbum": pb.AlbumRef,
    "GetAlbum": pb.AlbumRef,
    "ListAlbums": pb.ListAlbumsRequest,
    "ListEvents": pb.ListEventsRequest,
    "ListPhotos": pb.ListPhotosRequest,
    "ListProblems": pb.ListProblemsRequest,
    "ListQuestions": pb.ListQuestionsRequest,
    "Search": pb.SearchRequest,
}


class Backend:
    def __init__(self, client: Client, chosen_albums: Sequence[str] = ()) -> None:
        self._client = client
        self._chosen_albums = list(chosen_albums)
        self._answers = AnswerQueue(client)
        self._thumbnails = Thumbnails()
        self.presence = Presence()

    def call(self, route: str, body: bytes) -> object:
        match route.split("/"):
            case ["rpc", name] if name in _PASSED_ON:
                request = _parse(body, _PASSED_ON[name]())
                return _plain(self._client.call(getattr(self._client.stub, name), request))
            case ["chosen"]:
                return self._chosen_albums
            case ["answers"]:
                return self._answers.give(_parse(body, pb.AnswerAlbumRequest()))
            case ["answers", number, "undo"] if number.isdecimal():
                return self._answers.take_back(int(number))
            case ["answers", number, "outcome"] if number.isdecimal():
                return _plain(self._answers.outcome(int(number)))
        raise NotFound(f"The review page has no call {route!r}.")

    def thumbnail(self, photo_id: int, size: str) -> bytes:
        """The path comes from the daemon's index, never from the browser."""
        photo = self._client.call(self._client.stub.GetPhoto, pb.GetPhotoRequest(id=photo_id))
        return self._thumbnails.jpeg(path_of(photo.uri), size)

    def status(self) -> str:
        try:
            return json.dumps(_plain(self._client.status()))
        except EventrecError as error:
            return json.dumps({"error": str(error)})

    def finish(self) -> list[Trouble]:
        """Returns once every answer is in the sidecars, with what went wrong on the way."""
        try:
            return self._answers.finish()
        finally:
            self._thumbnails.close()


def _parse(body: bytes, request: Request) -> Request:
    try:
        return json_format.Parse(body, request)
    except (json_format.ParseError, ValueError) as error:
        raise InvalidInput(f"The request is malformed: {error}") from error


def _plain(message: Message) -> object:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
