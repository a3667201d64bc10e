"""Stand-ins for the networks: every text is a random direction, and a photo is the sum of what it shows."""

import zlib
from datetime import UTC, datetime
from functools import cache

import numpy as np

from eventrec.arrays import unit
from eventrec.recognition.catalogue import load_catalogue
from eventrec.recognition.evidence import Evidence
from eventrec.recognition.graphical.concepts import load_vocabulary
from eventrec.recognition.prompts import PHRASING
from eventrec.vision.space import ImageNetSpace, TextSpace

DIMENSIONS = 1024
CATALOGUE = load_catalogue()
TRANSLATIONS = {"Svatba": "Wedding"}


@cache
def direction(text):
    seed = zlib.crc32(TRANSLATIONS.get(text, text).removeprefix(PHRASING).encode())
    return unit(np.random.default_rng(seed).standard_normal(DIMENSIONS))


TEXT = TextSpace(lambda texts: np.stack([direction(text) for text in texts]))
VOCABULARY = load_vocabulary(CATALOGUE, TEXT)
LABELS = ["tabby, tabby cat", "Egyptian cat", "ski", "mortarboard", "academic gown, academic robe", "alp", "volcano"]
IMAGENET = ImageNetSpace("resnet50", 30 * TEXT.embed_texts(LABELS), np.zeros(len(LABELS), np.float32), LABELS)


def showing(texts, count, seed=0):
    """Distinct photos of the same things."""
    random = np.random.default_rng([seed, zlib.crc32(repr(texts).encode())])
    noise = unit(random.standard_normal((count, DIMENSIONS)))
    return (0.25 * sum(map(direction, texts)) + noise).astype(np.float32)


def photos_of(event, count, seed=0):
    """Photos of an event's first description, and of the object and the scene that it has most to itself."""
    column = CATALOGUE.columns[event]
    lead = VOCABULARY.expected[column] - np.delete(VOCABULARY.expected, column, axis=0).max(axis=0)
    concepts = [VOCABULARY.names[np.where(VOCABULARY.is_scene == kind, lead, -1).argmax()] for kind in (False, True)]
    return showing([CATALOGUE.classes[column].descriptions[0], *concepts], count, seed)


def guests(count, seed=0):
    """Portraits, which could be from any album."""
    return showing([CATALOGUE.neutral[0], "a face", "an indoor portrait"], count, seed)


def album(*parts, photos=None, day=None, hours=3, **context):
    embeddings = np.concatenate(parts)
    if day:
        start = datetime.fromisoformat(day).replace(hour=10, tzinfo=UTC).timestamp()
        context |= {"start": start, "end": start + 3600 * hours}
    return Evidence(embeddings, np.full(len(embeddings), np.nan), photos or len(embeddings), **context)
