"""The jobs that leave albums and sidecars alone: recognising a list of files, explaining, and choosing questions."""

import os
import sqlite3

import numpy as np

from eventrec.albums.extent import extent_of
from eventrec.errors import EventrecError, InvalidInput, NotFound
from eventrec.photos.kinds import Kind, kind_of
from eventrec.recognition.methods import DEFAULT_METHOD
from eventrec.recognition.questions import WORTH_ASKING, choose_questions
from eventrec.recognition.recogniser import Recogniser
from eventrecd.children import Failure
from eventrecd.jobs import Explain, Explained, Guess, Questions, Recognise, Recognised
from eventrecd.store.index import Condition, file_path
from eventrecd.store.lookups import Problem, albums_at
from eventrecd.store.times import as_text
from eventrecd.worker.embedding import from_blobs, run_network, stored_vectors
from eventrecd.worker.file_tasks import read_file
from eventrecd.worker.judging import verdict_columns
from eventrecd.worker.lessons import Teacher
from eventrecd.worker.samples import Sample
from eventrecd.worker.workshop import Workshop

PHOTOS_AN_EXPLANATION = 400


def recognise(shop: Workshop, job: Recognise) -> Recognised:
    """The files need not be in the index, so their new embeddings are not stored."""
    problems, shots = [], []
    for path, reading in shop.lanes.map(read_file, job.paths, lambda path: (path, ()), check=shop.check, batch=16):
        if isinstance(reading, Failure):
            problems.append(Problem(path, reading.reason))
        elif kind_of(os.path.basename(path)) is not Kind.VIDEO:
            shots.append(
                {
                    "path": path,
                    "fingerprint": reading.fingerprint,
                    "taken": reading.capture.taken,
                    "capture": reading.capture,
                }
            )
    shots.sort(key=lambda shot: (shot["taken"] or 0, shot["path"]))
    extent = extent_of([shot["capture"] for shot in shots])
    album = extent._asdict() | {"start": as_text(extent.start), "end": as_text(extent.end), "folder_name": ""}
    vectors = stored_vectors(shop, [shot["fingerprint"] for shot in shots])
    while shots:
        sample = Sample(album, shots, vectors)
        if seen := sample.seen():
            verdict = Teacher(shop).recogniser(job.method, may_embed=True).judge(sample.evidence(seen))
            if verdict.settled or not sample.next_round():
                return Recognised(verdict_columns(verdict) | {"analysed": len(seen)}, problems)
        missing = [shot for shot in sample.next_round() if shot["fingerprint"] not in vectors]
        for shot, result in run_network(shop, missing, lambda shot: shot["path"]):
            if isinstance(result, Failure):
                problems.append(Problem(shot["path"], result.reason))
                shots.remove(shot)
            else:
                vectors[shot["fingerprint"]] = result
    cause = f"{problems[0].path}: {problems[0].reason}" if problems else "They are all videos."
    raise InvalidInput(f"None of the files is a readable photo. {cause}")


def explain(shop: Workshop, job: Explain) -> Explained:
    album = shop.index.row("SELECT * FROM albums WHERE id = ?", job.album_id)
    if album is None:
        raise NotFound(f"The album {job.album_id} has just been regrouped. Name it by one of its photos.")
    return _explained(shop, album)


def questions(shop: Workshop, job: Questions) -> tuple[list[Explained], bool]:
    """The page, and whether more follow. Albums that have lost their tag come first: only an answer brings it back."""
    index = shop.index
    within = albums_at(index, job.paths) if job.paths else Condition("1")
    rows = index.rows(
        "SELECT id, label, erased, doubt, vector FROM albums JOIN centres ON album_id = id WHERE backbone = ? "
        f"AND (label IS NOT NULL OR NOT stray) AND NOT skipped AND (label IS NOT NULL OR {within.sql})",
        shop.backbone_key,
        *within.values,
    )
    fresh = set(job.answered)
    erased = index.column(
        f"SELECT id FROM albums WHERE erased AND NOT skipped AND {within.sql} ORDER BY id", *within.values
    )
    chosen = [album_id for album_id in erased if album_id not in fresh]
    answered = [row["vector"] for row in rows if row["label"] or row["id"] in fresh]
    open_ = [
        row
        for row in rows
        if not (row["label"] or row["erased"] or row["id"] in fresh) and row["doubt"] >= WORTH_ASKING
    ]
    if open_ and len(chosen) <= job.stop:
        centres = from_blobs([row["vector"] for row in open_])
        doubt = np.array([row["doubt"] for row in open_], dtype=np.float32)
        known = from_blobs(answered) if answered else centres[:0]
        chosen += [open_[row]["id"] for row in choose_questions(centres, doubt, known, job.stop + 1 - len(chosen))]
    albums = (index.row("SELECT * FROM albums WHERE id = ?", album_id) for album_id in chosen[job.start : job.stop])
    return [_explained(shop, album) for album in albums if album], len(chosen) > job.stop


def _explained(shop: Workshop, album: sqlite3.Row) -> Explained:
    sample = Sample.stored(shop, album)
    seen = (sample.seen() or sample.embedded())[:PHOTOS_AN_EXPLANATION]
    if not seen:
        return Explained(album["id"], [], [(shot["id"], file_path(shot)) for shot in sample.shots[:8]])
    try:
        recogniser = _recogniser(shop, album["method"] or DEFAULT_METHOD)
    except EventrecError:  # the method by which it was judged no longer works
        recogniser = _recogniser(shop, DEFAULT_METHOD)
    explanation = recogniser.explain(sample.evidence(seen))
    guesses = [
        Guess(each.event, float(each.probability), each.objects, each.scenes, each.hints)
        for each in explanation.guesses
    ]
    return Explained(album["id"], guesses, [(seen[row]["id"], file_path(seen[row])) for row in explanation.telling])


def _recogniser(shop: Workshop, method: str) -> Recogniser:
    return shop.models.recent_recogniser(method, shop.catalogue) or Teacher(shop).recogniser(method, may_embed=False)
