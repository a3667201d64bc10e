"""Embeds sentences with SigLIP's text tower."""

import hashlib
import sqlite3
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from eventrec.arrays import Floats, unit
from eventrec.progress import Progress, Report
from eventrec.vision.backbones import WEIGHTS_FILE
from eventrec.vision.prepared import TEXT_MODEL

TOKENS = 64
"""The tower was trained on texts padded to this length, and reads the padding too."""
TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
BATCH = 8


class TextEncoder:
    """Remembers every embedding on disk, so a run that meets no new sentence never loads the tower."""

    def __init__(self, weights: Path, folder: Path, threads: int, report: Report) -> None:
        self._weights, self._folder, self._threads, self._report = weights, folder, threads, report
        self._lock = threading.Lock()
        self._cache = sqlite3.connect(folder / "texts.sqlite", timeout=60, check_same_thread=False)
        self._cache.execute("PRAGMA journal_mode = WAL")
        self._cache.execute("PRAGMA synchronous = NORMAL")
        self._cache.execute("CREATE TABLE IF NOT EXISTS texts (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)")

    def __call__(self, texts: Sequence[str]) -> Floats:
        """(texts, dimensions), each row of length one."""
        with self._lock:
            return self._embed(texts)

    def _embed(self, texts: Sequence[str]) -> Floats:
        vectors = {text: self._recall(text) for text in texts}
        new = [text for text, vector in vectors.items() if vector is None]
        for start in range(0, len(new), BATCH):
            if len(new) > BATCH:
                self._report(Progress("Reading the descriptions of events", start, len(new)))
            batch = new[start : start + BATCH]
            vectors.update(zip(batch, (vector.tobytes() for vector in self._encode(batch)), strict=True))
            with self._cache:
                self._cache.executemany(
                    "INSERT OR REPLACE INTO texts VALUES (?, ?)", [(_digest(text), vectors[text]) for text in batch]
                )
        return np.array([np.frombuffer(vectors[text] or b"", np.float32) for text in texts], dtype=np.float32)

    def token_ids(self, text: str) -> list[int]:
        tokenizer = self._tokenizer
        ids = [*tokenizer.encode(_utf8(text.lower()))[: TOKENS - 1], tokenizer.eos_id()]
        return ids + [tokenizer.pad_id()] * (TOKENS - len(ids))

    def _recall(self, text: str) -> bytes | None:
        row = self._cache.execute("SELECT vector FROM texts WHERE digest = ?", [_digest(text)]).fetchone()
        return row[0] if row else None

    def _encode(self, texts: Sequence[str]) -> Floats:
        from safetensors import safe_open

        with safe_open(self._weights / WEIGHTS_FILE, framework="numpy") as weights:
            table = weights.get_slice(TOKEN_TABLE)
            token_vectors = np.array([[table[token] for token in self.token_ids(text)] for text in texts], np.float32)
        return unit(self._tower(token_vectors)[0])

    @cached_property
    def _tokenizer(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_proto=(self._weights / "tokenizer.model").read_bytes())

    @cached_property
    def _tower(self) -> Any:
        from eventrec.vision.runtime import compile_model

        model = self._folder / TEXT_MODEL
        return compile_model(model, "bf16", threads=self._threads, streams=1)


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # a folder's name may hold undecodable bytes


def _digest(text: str) -> bytes:
    """The key is a digest so that the user's searches and folder names cannot be read from the cache."""
    return hashlib.sha256(_utf8(text)).digest()[:16]
