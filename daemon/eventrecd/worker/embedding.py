"""Photos → embeddings. Each picture goes through the network once, whatever it is called and wherever it moves."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from eventrec.arrays import Floats
from eventrec.uris import readable
from eventrec.vision.backbones import PHOTOS_PER_PASS, Backbone
from eventrec.vision.pixels import as_pixels
from eventrecd.children import Failure
from eventrecd.store.index import Row, file_path
from eventrecd.worker.batches import batched
from eventrecd.worker.file_tasks import read_pixels
from eventrecd.worker.workshop import Workshop

EMBEDDINGS_A_COMMIT = 16
_FINGERPRINTS_A_QUERY = 900
Vectors = dict[bytes, bytes]
"""Stored embeddings by fingerprint."""


def to_blob(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def from_blobs(blobs: Sequence[bytes]) -> Floats:
    """(len(blobs), dimensions)."""
    return np.frombuffer(b"".join(blobs), "<f2").astype(np.float32).reshape(len(blobs), -1)


def stored_vectors(shop: Workshop, fingerprints: Sequence[bytes]) -> Vectors:
    vectors: Vectors = {}
    for part in batched(fingerprints, _FINGERPRINTS_A_QUERY):
        marks = ",".join("?" * len(part))
        query = f"SELECT fingerprint, vector FROM embeddings WHERE backbone = ? AND fingerprint IN ({marks})"
        vectors.update(shop.index.execute(query, [shop.backbone_key, *part]))
    return vectors


def embed_files(shop: Workshop, files: Iterable[Row], on_embedded: Callable[[], None] | None = None) -> Vectors:
    """The embeddings of these rows of files, computing and storing those that are missing.

    A file that cannot be decoded gets its problem recorded and its folder marked for regrouping.
    """
    distinct = {file["fingerprint"]: file for file in files}
    vectors = stored_vectors(shop, list(distinct))
    missing = [file for fingerprint, file in distinct.items() if fingerprint not in vectors]
    if not missing:
        return vectors
    unsaved: list[tuple[bytes, str, bytes]] = []
    try:
        for file, result in run_network(shop, missing, file_path):
            if not _is_unchanged(file):  # moved, rewritten or unplugged since the scan, which is no fault of the file's
                shop.index.update("folders", file["folder_id"], digest=None)
            elif isinstance(result, Failure):
                with shop.index.transaction():
                    shop.index.update("files", file["id"], problem=readable(result.reason))
                    shop.index.update("folders", file["folder_id"], regroup=1)
            else:
                vectors[file["fingerprint"]] = result
                unsaved.append((file["fingerprint"], shop.backbone_key, result))
            if len(unsaved) >= EMBEDDINGS_A_COMMIT:
                _save(shop, unsaved)
            if on_embedded:
                on_embedded()
    finally:
        _save(shop, unsaved)
    return vectors


def run_network(
    shop: Workshop, items: Sequence[Any], path_of: Callable[[Any], str]
) -> Iterable[tuple[Any, bytes | Failure]]:
    """Each item with the embedding of its file, as it is stored."""
    network = shop.models.network

    def embed(decoded: list[bytes | Failure]) -> list[bytes | Failure]:
        photos = [as_pixels(pixels) for pixels in decoded if not isinstance(pixels, Failure)]
        vectors = iter(network.embed(photos) if photos else ())
        return [each if isinstance(each, Failure) else to_blob(next(vectors)) for each in decoded]

    def arguments(item: Any) -> tuple[str, Backbone]:
        return path_of(item), network.backbone

    batch = max(1, min(PHOTOS_PER_PASS, len(items) // (8 * shop.lanes.count)))  # so that the lanes end together
    return shop.lanes.map(read_pixels, items, arguments, check=shop.check, batch=batch, then=embed)


def _is_unchanged(file: Row) -> bool:
    with suppress(OSError):
        status = os.stat(file_path(file))
        return (status.st_size, status.st_mtime_ns) == (file["size"], file["mtime_ns"])
    return False


def _save(shop: Workshop, unsaved: list[tuple[bytes, str, bytes]]) -> None:
    with shop.index.transaction():
        shop.index.executemany(
            "INSERT OR IGNORE INTO embeddings (fingerprint, backbone, vector) VALUES (?, ?, ?)", unsaved
        )
    unsaved.clear()
