"""Which of an album's photos to look at, and how many before judging again."""

FIRST_ROUND_PHOTOS = 6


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
