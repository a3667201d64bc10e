"""What the panels of both hosts say about an album."""

from collections.abc import Iterator, Sequence

from eventrec.v1 import eventrec_pb2 as pb
from eventrec.wording import count, percent

_CONCEPTS_SHOWN = 3


def headline(album: pb.Album, events: Sequence[pb.Event]) -> str:
    name = next((event.name for event in events if event.id == album.event), "No event")
    if album.source == "user":
        return f"{name} (your answer)"
    if album.event:
        return f"{name} ({percent(album.confidence)} sure)"
    if album.stray:
        return "Everyday photos"
    best = album.candidates[0]
    return f"No tag; best guess {best.name} ({best.probability:.0%})"


def confirmed_event(album: pb.Album) -> str:
    """The answer that agrees with `headline`."""
    if album.event or album.source == "user" or album.stray:
        return album.event or "none"
    return album.candidates[0].event


def details(explanation: pb.Explanation) -> Iterator[str]:
    album = explanation.album
    days = " to ".join(dict.fromkeys(time[:10] for time in (album.start, album.end) if time))
    yield ", ".join(filter(None, (count(album.photos, "photo"), days)))
    shown = confirmed_event(album)
    for guess in explanation.guesses:
        if guess.candidate.event == shown:
            for label, concepts in (("Objects", guess.objects), ("Scenes", guess.scenes)):
                if concepts:
                    yield f"{label}: {', '.join(concepts[:_CONCEPTS_SHOWN])}"
            if album.source != "user":  # an answered album would only be found to resemble itself
                yield from (hint[:1].upper() + hint[1:] for hint in guess.hints)
    others = [guess.candidate for guess in explanation.guesses if guess.candidate.event != shown]
    if likely := [f"{other.name} {other.probability:.0%}" for other in others if other.probability >= 0.01]:
        yield f"Other guesses: {', '.join(likely)}"
