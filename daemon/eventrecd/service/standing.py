"""Which of the user's answers hold for an album or a trip now."""

from eventrecd.daemon import Daemon
from eventrecd.intent.answers import CORRECTIONS, LABEL, NAME, NO_TRIP, SKIP, TRIP, TRIP_NAME, TRIP_SPLIT, Answer
from eventrecd.service.targets import Target
from eventrecd.store.albums import AlbumRow

REPLACING = (LABEL, NAME, TRIP_NAME)
"""Of each of these kinds, only the latest answer holds."""
_OF_TRIPS = (TRIP, TRIP_NAME, TRIP_SPLIT)


def answers_about(daemon: Daemon, target: Target) -> list[Answer]:
    """From old to new. The events and names of a trip's albums belong to those albums."""
    ids = {answer_id for album in target.albums for answer_id in _noted_at(daemon, album)}
    kinds = (*_OF_TRIPS, *CORRECTIONS) if target.is_trip else (LABEL, NAME, SKIP, NO_TRIP, *CORRECTIONS)
    answers = [
        answer
        for answer in daemon.intent.standing_answers
        if answer.kind in kinds and (answer.id in ids or _was_given_at(daemon, answer, target))
    ]
    latest = {answer.kind: answer for answer in answers}
    return [answer for answer in answers if answer.kind not in REPLACING or answer is latest[answer.kind]]


def _noted_at(daemon: Daemon, album: AlbumRow) -> set[str]:
    unapplied = daemon.unapplied.get(album.id)
    corrections = daemon.intent.answers_with_ids(daemon.index.files.corrections_in(album.id))
    return {album.answer_id or "", *album.statements.split(), *(each.id for each in (*corrections, unapplied) if each)}


def _was_given_at(daemon: Daemon, answer: Answer, target: Target) -> bool:
    """The index does not note which skip an album has, nor which photos a correction has taken from it."""
    may_be = answer.kind in CORRECTIONS or (answer.kind == SKIP and target.albums[0].skipped)
    stored = daemon.store.answer_files.read(answer.id) if may_be else None
    return bool(stored and any(album.id in stored[1].album_ids for album in target.albums))
