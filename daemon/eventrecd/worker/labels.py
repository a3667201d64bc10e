"""Decides each album's tag: by the user's answer, else by their keywords, else by the model's guess."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from eventrec.recognition.catalogue import NO_EVENT
from eventrec.settings import Settings
from eventrec.xmp.tag import Tag
from eventrecd.store.answers import LABEL, SKIP, Answer
from eventrecd.store.index import digest
from eventrecd.worker.batches import batched
from eventrecd.worker.workshop import Workshop


def apply_labels(shop: Workshop) -> None:
    index = shop.index
    events_key = digest(shop.settings.tag_root, shop.catalogue.events).hex()
    if index.mark("keywords") != events_key:
        with index.transaction():
            index.execute("UPDATE albums SET keywords_read = 0")
            index.execute("DELETE FROM marks WHERE name = 'labels'")
            index.set_mark("keywords", events_key)
    if not index.row("SELECT 1 FROM albums WHERE NOT keywords_read") and index.mark("labels") == shop.conditions.key:
        return
    labels, skipped = _match_answers(shop)
    with index.transaction():
        for album in index.rows("SELECT * FROM albums"):
            answer = labels.get(album["id"])
            by_keywords = album["keyword_label"] if album["keywords_read"] else _label_by_keywords(shop, album)
            columns = {
                "label": answer.event if answer else by_keywords,
                "answer_id": answer and answer.id,
                "keyword_label": by_keywords,
                "keywords_read": 1,
                "skipped": album["id"] in skipped,
            }
            store_outcome(shop, album, columns)
        index.set_mark("labels", shop.conditions.key)


def outcome(shop: Workshop, album: Mapping[str, Any]) -> dict[str, Any]:
    """The event and tag that follow from an album's label and guess."""
    chosen = album["label"] or (None if album["stray"] else album["guess"])
    name = shop.catalogue.names.get(chosen or NO_EVENT)
    return {"event": name and chosen, "tag": name and Tag(shop.settings.tag_root, name).path}


def store_outcome(shop: Workshop, album: sqlite3.Row, columns: dict[str, Any]) -> None:
    """Update an album with these columns and what follows from them. Call it in a transaction."""
    columns = columns | outcome(shop, dict(album) | columns)
    changed = {column: value for column, value in columns.items() if album[column] != value}
    if changed.keys() & {"tag", "label", "answer_id"}:
        changed |= {"unwritten": 1, "revision": shop.index.next_revision()}
    if changed:
        shop.index.update("albums", album["id"], **changed)


def _match_answers(shop: Workshop) -> tuple[dict[str, Answer], set[str]]:
    """The label in force for each album, and the albums that were skipped."""
    labels: dict[str, tuple[bool, Answer]] = {}
    skipped = set()
    for answer in shop.answers:
        # The answers for an event that was removed lie dormant, and hold again if it is added again.
        if answer.kind == SKIP or (answer.kind == LABEL and answer.event in shop.catalogue.columns):
            for album_id, given_here in _albums_of(shop, answer):
                if answer.kind == SKIP:
                    skipped.add(album_id)
                elif given_here or not labels.get(album_id, (False,))[0]:  # a copy can have an answer of its own
                    labels[album_id] = given_here, answer
    return {album_id: answer for album_id, (_, answer) in labels.items()}, skipped


def _albums_of(shop: Workshop, answer: Answer) -> Iterator[tuple[str, bool]]:
    """The albums that an answer is about, each with whether it is the very one for which it was given.

    An album counts if it has the answer's album id, or if most of its photos are the answer's, as after a split. Ids
    are lost with the index, so the album that has most of the answer's photos counts too, unless it dwarfs them.
    """
    shared: Counter[str] = Counter()
    fingerprints = {bytes.fromhex(photo) for photo in answer.photos}
    for part in batched(fingerprints, 900):
        marks = ",".join("?" * len(part))
        query = (
            f"SELECT album_id, count(DISTINCT fingerprint) FROM files WHERE fingerprint IN ({marks}) GROUP BY +album_id"
        )
        shared.update(dict(shop.index.execute(query, part)))
    for album_id, count in shared.items():
        if album := shop.index.row("SELECT photos, folder_uris FROM albums WHERE id = ?", album_id):
            same_id = album_id == answer.album_id
            same_place = not set(album["folder_uris"].split()).isdisjoint(answer.folder_uris)
            is_heir = answer.album_id not in shared and 2 * count > len(fingerprints)
            if same_id or 2 * count > album["photos"] or (is_heir and (same_place or 4 * count > album["photos"])):
                yield album_id, same_id or same_place


def _label_by_keywords(shop: Workshop, album: sqlite3.Row) -> str | None:
    """The one event that the user's keywords name on most of the album's shots."""
    if album["stray"]:
        return None
    roots = {shop.settings.tag_root, Settings().tag_root}
    shots: dict[str, set[int]] = {}
    query = "SELECT position, keywords FROM files WHERE album_id = ? AND keywords != '' AND NOT video"
    for position, keywords in shop.index.rows(query, album["id"]):
        for event in shop.catalogue.events_named_by(own_keywords(keywords.split("\n"), roots)):
            shots.setdefault(event, set()).add(position)
    common = [event for event, positions in shots.items() if 2 * len(positions) > album["photos"]]
    return common[0] if len(common) == 1 else None


def own_keywords(keywords: list[str], roots: set[str]) -> list[str]:
    """Leave out our tags where they have come back without our record: through a host, or inside an exported JPEG."""
    ours = [keyword for keyword in keywords if keyword.startswith(tuple(f"{root}|" for root in roots))]
    derived = {level for keyword in ours for level in keyword.split("|")}
    if not ours and any(
        root.rpartition("|")[2] in keywords for root in roots
    ):  # flattened, so any flat one may be ours
        return [keyword for keyword in keywords if "|" in keyword]
    return [keyword for keyword in keywords if keyword not in ours and keyword not in derived]
