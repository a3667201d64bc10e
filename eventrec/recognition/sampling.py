"""Which of an album's photos to look at, and how many before judging again. Standard library only."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from eventrec.recognition.verdict import Verdict

FIRST_ROUND_PHOTOS = 6


class Sample(Protocol):
    """An album's photos in sampling order, some of which have embeddings. It must be hashable."""

    @property
    def total(self) -> int:
        """How many photos the album has."""

    def available(self) -> int:
        """How many photos, from the start of the order, have embeddings."""


S = TypeVar("S", bound=Sample)


def spread_order(count: int) -> list[int]:
    """Order ``count`` time-sorted shots so that every prefix is spread over the album.

    This is the van der Corput sequence: the middle, the quarters, the eighths and so on. The first and last shots,
    which most often show the journey instead of the event, come late.
    """
    positions = [0.5]
    step = 0.25
    while len(positions) < count:
        level = [step]
        offset = 0.5
        while offset > step:
            level += [position + offset for position in level]
            offset /= 2
        positions += level
        step /= 2
    return list(dict.fromkeys([*(int(position * count) for position in positions), *range(count)]))[:count]


def next_sample_size(analysed: int, photos: int) -> int:
    """How many photos should have been looked at before the album is judged again."""
    return min(photos, max(FIRST_ROUND_PHOTOS, analysed + max(2, analysed // 4)))


def whole_rounds(available: int, total: int) -> int:
    """How many photos a verdict may rest on. Part of a round is left out, or the verdict would depend on history."""
    size = 0
    while size < (following := next_sample_size(size, total)) <= available:
        size = following
    return size


def sample_until_settled(
    samples: Sequence[S], judge: Callable[[S, int], Verdict], fetch: Callable[[dict[S, int]], None]
) -> Iterator[tuple[S, Verdict]]:
    """Yield each sample with its final verdict: one that is settled, or that rests on all of its photos.

    ``judge(sample, n)`` judges the first n photos. ``fetch({sample: n})`` tries to make the first n available, for
    all unsettled samples at once. A sample without photos, or for which it falls short, gets no verdict. It may
    instead take unreadable photos out of a sample and fetch others in their place.
    """
    while samples:
        wanted = {}
        for sample in samples:
            size = whole_rounds(sample.available(), sample.total)
            if size and ((verdict := judge(sample, size)).settled or size == sample.total):
                yield sample, verdict
            elif sample.total:
                wanted[sample] = next_sample_size(size, sample.total)
        if wanted:
            fetch(wanted)
        samples = [sample for sample, size in wanted.items() if sample.available() >= min(size, sample.total)]
