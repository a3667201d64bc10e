import numpy as np
import pytest
from PIL import Image, ImageDraw

from eventrec.sharing.best import choose_best, shortlist
from eventrec.sharing.quality import Quality, flaws, quality_of
from tests.sharing import spoiling

GOOD, BLURRED = Quality(1.2, 0.5, 0.9, 0.0), Quality(0.3, 0.5, 0.9, 0.0)


def choose(count, photos, **given):
    """Unless told otherwise: unrelated good photos, an hour apart, each less relevant than the one before."""
    rows = np.arange(photos)
    usual = {"embeddings": np.eye(photos, dtype=np.float32), "times": rows * 3600.0, "relevance": -rows}
    return choose_best(count, **usual | {"qualities": [GOOD] * photos, "ratings": [0] * photos} | given)


def scene(random):
    picture = Image.new("RGB", (896, 672))
    for _ in range(300):
        x, y = random.integers(-50, 896, 2)
        ImageDraw.Draw(picture).ellipse((x, y, x + 150, y + 100), tuple(random.integers(256, size=3).tolist()))
    return Image.fromarray(np.clip(picture + random.normal(0, 6, (672, 896, 3)), 0, 255).astype(np.uint8))


@pytest.mark.parametrize("spoil", [spoiling.blurred, spoiling.shaken, spoiling.dark, spoiling.screenshot])
def test_faults_are_measured(tmp_path, spoil):
    random = np.random.default_rng(0)
    picture = scene(random).reduce(2)
    picture.save(tmp_path / "good.jpg")
    spoil(picture, random).save(tmp_path / "bad.jpg")
    good, bad = flaws([quality_of(str(tmp_path / name)) for name in ("good.jpg", "bad.jpg")])
    assert good < 0.1 < 0.5 < bad


@pytest.mark.parametrize("size", [(1, 1), (4000, 20), (300, 300)])
def test_a_blank_picture_of_any_size_is_spoilt(tmp_path, size):
    Image.new("RGB", size).save(tmp_path / "blank.png")
    assert flaws([quality_of(str(tmp_path / "blank.png"))])[0] >= 1


def test_the_cover_is_the_most_relevant_good_photo():
    picks = choose(4, 4, qualities=[BLURRED, GOOD, GOOD, GOOD])
    assert (picks[0], picks[-1]) == (1, 0)


def test_ratings_lead_but_a_single_star_does_not():
    assert choose(5, 5, ratings=[-1, 0, 1, 3, 5], qualities=[GOOD] * 4 + [BLURRED]) == [4, 3, 1, 2, 0]


def test_a_burst_gives_only_its_sharp_photo():
    embeddings = np.array([[1, 0, 0], [0.9, 0.436, 0], [0, 0, 1]], np.float32)
    picks = choose(3, 3, embeddings=embeddings, times=np.array([0.0, 1, 2]), qualities=[BLURRED, GOOD, GOOD])
    assert sorted(picks) == [1, 2]


def test_picks_spread_over_time():
    assert [row // 10 for row in sorted(choose(3, 30, relevance=np.zeros(30)))] == [0, 1, 2]


def test_picks_spread_over_scenes():
    scenes = np.repeat(np.eye(2), [14, 6], axis=0)
    embeddings = np.hstack([3.5 * scenes, np.eye(20)]).astype(np.float32)
    picks = choose(2, 20, embeddings=embeddings, relevance=np.zeros(20), times=np.full(20, np.nan))
    assert [row < 14 for row in picks] == [True, False]


@pytest.mark.parametrize("seed", range(5))
def test_fewer_picks_are_the_start_of_more(seed):
    random = np.random.default_rng(seed)
    album = {
        "embeddings": random.normal(1, 1, (30, 8)),
        "relevance": random.random(30),
        "times": random.random(30) * 1e4,
    }
    ten = choose(10, 30, **album)
    assert len(set(ten)) == 10
    assert choose(5, 30, **album) == ten[:5]


def test_an_empty_album():
    assert (choose(3, 0), shortlist(3, np.zeros(0), [])) == ([], [])


def test_the_shortlist_is_spread_holds_the_favourites_and_saves_work():
    ratings, times, embedded = [-1] * 100 + [5] * 3 + [0] * 3897, np.arange(4000.0), set(range(0, 4000, 50))
    rows = shortlist(10, times, ratings, embedded)
    assert rows == shortlist(1, times, ratings, embedded)
    assert rows[:3] == [100, 101, 102]
    assert len(rows) < 50
    assert embedded.issuperset(rows[3:])
    assert np.diff(rows).max() <= 200
