"""The API's messages as the JSON that scripts rely on. Fields may be added, but never changed."""

from typing import TYPE_CHECKING, Any

from eventrec.uris import path_of

if TYPE_CHECKING:
    from eventrec.v1 import eventrec_pb2 as pb

Document = dict[str, Any]


def album(message: "pb.Album") -> Document:
    return {
        "id": message.id,
        "folders": [path_of(uri) for uri in message.folder_uris],
        "photos": message.photos,
        "analysed": message.analysed,
        "start": message.start or None,
        "end": message.end or None,
        "event": message.event or None,
        "confidence": round(message.confidence, 4),
        "source": message.source,
        "candidates": [candidate(each) for each in message.candidates],
        "tag": message.tag or None,
        "cover": path_of(message.cover.uri) if message.cover.uri else None,
        "stray": message.stray,
        "erased": message.erased,
        "title": message.title,
        "trip": message.trip_id or None,
        "place": place(message.place) if message.HasField("place") else None,
        "tags": list(message.tags),
        "mixed": message.mixed,
    }


def trip(message: "pb.Trip") -> Document:
    return {
        "id": message.id,
        "title": message.title,
        "start": message.start or None,
        "end": message.end or None,
        "photos": message.photos,
        "albums": list(message.album_ids),
        "places": list(map(place, message.places)),
        "tags": list(message.tags),
        "cover": path_of(message.cover.uri) if message.cover.uri else None,
    }


def place(message: "pb.Place") -> Document:
    return {"name": message.name, "region": message.region or None, "country": message.country}


def photo(message: "pb.Photo") -> Document:
    return {"path": path_of(message.uri), "taken": message.taken or None}


def candidate(message: "pb.Candidate") -> Document:
    return {"event": message.event, "probability": round(message.probability, 4)}


def problem(message: "pb.Problem") -> Document:
    return {"path": path_of(message.uri), "reason": message.reason}


def explanation(message: "pb.Explanation") -> Document:
    guesses = [
        candidate(guess.candidate)
        | {"objects": list(guess.objects), "scenes": list(guess.scenes), "hints": list(guess.hints)}
        for guess in message.guesses
    ]
    return {
        "album": album(message.album),
        "guesses": guesses,
        "telling": [path_of(photo.uri) for photo in message.telling],
    }


def answer(message: "pb.Answer") -> Document:
    return {
        "id": message.id,
        "kind": message.kind,
        "event": message.event or None,
        "album": message.album_id,
        "folders": [path_of(uri) for uri in message.folder_uris],
        "given": message.given,
        "name": message.name or None,
        "title": message.title or None,
        "start": message.start or None,
        "photos": message.photos,
    }


def event(message: "pb.Event") -> Document:
    fields = {name: getattr(message, name) for name in ("id", "name", "own", "disabled")}
    return fields | {"descriptions": list(message.descriptions)}


def status(message: "pb.Status") -> Document:
    plain = ("pid", "pending", "version", "paused", "photos", "embedded", "albums", "answers", "backbone", "address")
    activity = message.activity
    return {name: getattr(message, name) for name in plain} | {
        "roots": [
            {"path": path_of(root.uri), "online": root.online, "polling": root.polling_reason or None}
            for root in message.roots
        ],
        "worker_pid": message.worker_pid or None,
        "activity": {"stage": activity.stage, "done": activity.done, "total": activity.total}
        if activity.stage
        else None,
        "runtime": message.runtime or None,
        "unwritten": message.unwritten,
        "notices": list(message.notices),
    }
