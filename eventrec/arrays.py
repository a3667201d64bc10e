"""Array types, and the arithmetic that several models share. scipy has it too, but takes 200 ms to import."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]


def unit(vectors: Floats) -> Floats:
    """Scale each vector along the last axis to length one. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def normalise(counts: Floats) -> Floats:
    """Scale the last axis to sum to one. A row of zeros stays zero."""
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-30), dtype=np.float32)


def softmax(logits: Floats) -> Floats:
    """Turn the last axis into probabilities."""
    # The floor keeps subnormal numbers, which are a hundred times slower, out of later products.
    return normalise(np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -40)))


def log_mean_exp(logs: Floats) -> Floats:
    """The logarithm of the mean along the last axis, of values given as logarithms. The axis is kept."""
    top = logs.max(axis=-1, keepdims=True)
    return np.asarray(top + np.log(np.exp(np.maximum(logs - top, -40)).mean(axis=-1, keepdims=True)), dtype=np.float32)
