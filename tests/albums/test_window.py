import random

import pytest

from eventrec.albums.grouping import LARGE_ROLL, find_albums, find_albums_in_roll
from eventrec.albums.window import find_albums_in_window, window_around
from tests.albums.rolls import DAY, HOME, NAPLES, NEXT_TOWN, ROME, START, Roll

SUBJECTS = ["wedding", "beach", "city-trip", "skiing", "none", "people"]


def random_roll(rng):
    roll, has_gps, day = Roll(), rng.random() < 0.6, 0
    while day < 420:
        subject, place = rng.choice(SUBJECTS), rng.choice([HOME, HOME, HOME, NEXT_TOWN, ROME, NAPLES])
        for _ in range(rng.choice([1, 1, 1, 2, 5, 12])):
            day += rng.choice([0, 1, 1, 1, 2, 4])
            camera = rng.choice(["phone"] * 6 + ["Nikon", ""])
            located = place if has_gps and camera == "phone" else None
            roll.add(subject, day, rng.randrange(24), rng.choice([1, 1, 2, 3, 5, 9]), located, camera=camera)
    return roll.add("meme", None, count=2, camera="")


@pytest.mark.parametrize("seed", range(12))
def test_regrouping_a_window_gives_the_albums_of_the_whole_roll(seed):
    rng = random.Random(seed)
    roll = random_roll(rng)
    homes, everything = roll.homes(), range(len(roll.shots))
    times = [shot.capture.taken for shot in roll.shots]

    def albums_of(indices):
        part = roll.part(list(indices))
        return part.restored(find_albums_in_roll(part.shots, part, homes))

    def renewed(stored, present, window):
        part = roll.part([index for index in present if times[index] is None or window.read.holds(times[index])])
        found = part.restored(find_albums_in_window(window, part.shots, part, homes))
        assert found and len(part.shots) < len(present)
        return sorted(found + [group for group in stored if not window.replaced.holds(times[group.members[0]])])

    start = START + rng.randrange(420) * DAY
    window = window_around(start, start + 3 * DAY)
    fewer = [index for index in everything if not start <= (times[index] or 0) <= start + 3 * DAY]
    before, after = albums_of(fewer), albums_of(everything)
    assert renewed(before, everything, window) == sorted(after)
    assert renewed(after, fewer, window) == sorted(before)


def test_a_window_cannot_settle_a_very_long_trip_or_an_undated_member():
    window, journey = window_around(START, START), Roll().add_daily_life(range(-300, -5, 5))
    for day in range(45):
        journey.add("trip", day, count=1, place=(30 + day, 80))
    undated = Roll().add("a", 0).add("amid", None, count=1).add("a", 0, 14).add("b", 9)
    for roll in (journey, undated):
        assert find_albums_in_window(window, roll.shots, roll, roll.homes()) is None


def test_a_large_scope_is_a_roll_whatever_its_name():
    roll = Roll("/Wedding").add("wedding", 0, count=LARGE_ROLL, minutes=0.01).add("other", 0, 22, 1)
    assert find_albums(roll.scope, roll.shots, roll, ()) == find_albums_in_roll(roll.shots, roll, ())
    assert roll.strays() == {"other"}
