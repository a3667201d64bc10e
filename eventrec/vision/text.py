"""Embeds sentences with SigLIP's text tower."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from eventrec.arrays import Floats, unit
from eventrec.progress import Progress, Report
from eventrec.vision.backbones import TOKENIZER_FILE, WEIGHTS_FILE
from eventrec.vision.prepared import TEXT_MODEL
from eventrec.vision.text_cache import TextCache

TOKENS = 64
"""The tower was trained on texts padded to this length, and reads the padding too."""
TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
TEXTS_PER_PASS = 8


class TextEncoder:
    """Remembers every embedding on disk, so a run that meets no new sentence never loads the tower."""

    def __init__(self, encode: Callable[[Sequence[str]], Floats], cache: TextCache, report: Report) -> None:
        self._encode, self._cache, self._report = encode, cache, report
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Floats:
        """(texts, dimensions), each row of length one."""
        with self._lock:
            vectors = self._cache.load(texts)
            new = [text for text in dict.fromkeys(texts) if text not in vectors]
            for start in range(0, len(new), TEXTS_PER_PASS):
                if len(new) > TEXTS_PER_PASS:
                    self._report(Progress("Reading the descriptions of events", start, len(new)))
                batch = new[start : start + TEXTS_PER_PASS]
                encoded = dict(zip(batch, self._encode(batch), strict=True))
                self._cache.save(encoded)
                vectors |= encoded
            return np.array([vectors[text] for text in texts], dtype=np.float32)


class CpuTextTower:
    """The converted tower, with the tokenizer and the token table of the original weights."""

    def __init__(self, weights: Path, folder: Path, threads: int) -> None:
        from sentencepiece import SentencePieceProcessor

        from eventrec.vision.runtime import compile_model

        self._weights = weights
        self._tokenizer: Any = SentencePieceProcessor(model_proto=(weights / TOKENIZER_FILE).read_bytes())
        self._compiled = compile_model(folder / TEXT_MODEL, "bf16", threads=threads, streams=1)

    def token_ids(self, text: str) -> list[int]:
        tokenizer, utf8 = self._tokenizer, text.lower().encode(errors="replace")  # a folder's name may be undecodable
        ids = [*tokenizer.encode(utf8)[: TOKENS - 1], tokenizer.eos_id()]
        return ids + [tokenizer.pad_id()] * (TOKENS - len(ids))

    def encode(self, texts: Sequence[str]) -> Floats:
        from safetensors import safe_open

        with safe_open(self._weights / WEIGHTS_FILE, framework="numpy") as weights:
            table = weights.get_slice(TOKEN_TABLE)
            token_vectors = np.array([[table[token] for token in self.token_ids(text)] for text in texts], np.float32)
        return unit(self._compiled(token_vectors)[0])
