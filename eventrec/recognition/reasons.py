"""Whether and why an album is worth a question. Standard library only, because the daemon imports this."""

from collections.abc import Mapping, Sequence

WORTH_ASKING = 0.3
"""Albums with less doubt are never chosen: their tag, or their silence, is at least 85% sure."""
_SURE = 1 - WORTH_ASKING / 2
_CLOSE_SECOND = 1 / 3


def reason_to_ask(
    event: str | None, confidence: float, candidates: Sequence[tuple[str, float]], names: Mapping[str, str]
) -> str:
    """Why an album with this verdict is worth a question. ``names`` holds each event's name."""
    guesses = [names.get(kind, kind) for kind, chance in candidates[:2] if chance > _CLOSE_SECOND * candidates[0][1]]
    either = " or ".join(guesses)
    if event is None:
        if len(guesses) > 1:
            return f"It could be {either}."
        return f"It may be {either}, but that is too unsure for a tag." if guesses else "It has no tag."
    name = names.get(event, event)
    if event not in dict(candidates):
        return f"It is tagged {name}, but the kind is open."
    if confidence > _SURE:
        return f"It looks like {name}, but you have given an event of your own to an album that looked as clear."
    return f"It is tagged {name}, but that is only {confidence:.0%} sure."
