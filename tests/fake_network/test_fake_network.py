"""What other tests may take for granted about the fake network."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from eventrec.arrays import unit
from eventrec.recognition.bursts import SAME_PICTURE
from eventrec.recognition.catalogue import NO_EVENT, Event, load_catalogue
from eventrec.recognition.evidence import Evidence, LabelledAlbum
from eventrec.recognition.recogniser import Recogniser
from eventrec.vision.pixels import load_pixels
from tests.driving import run_json, tags_in
from tests.fake_network.network import open_fake_network
from tests.pictures import EVERYDAY, make_album

CATALOGUE, NETWORK = load_catalogue(), open_fake_network()
JUNE = 1_654_952_400.0


def evidence_of(photos):
    embeddings = NETWORK.embed([load_pixels(photo, NETWORK.backbone) for photo in photos])
    return Evidence(embeddings, np.full(len(photos), np.nan), len(photos), JUNE, JUNE + 3600)


@pytest.fixture(scope="module")
def albums(tmp_path_factory):
    folder = tmp_path_factory.mktemp("albums")
    kinds = [*(event.id for event in CATALOGUE.events if event.descriptions), EVERYDAY, None]
    return {shows: evidence_of(make_album(folder, 4, seed, shows=shows)) for seed, shows in enumerate(kinds)}


def test_each_album_is_seen_as_its_event_whatever_was_answered_for_another(albums):
    for answered in albums:
        answer = "zoo" if answered in (None, EVERYDAY) else NO_EVENT
        recogniser = Recogniser(CATALOGUE, NETWORK.space, training_set=[LabelledAlbum(albums[answered], answer)])
        seen = {shows: recogniser.judge(album).event for shows, album in albums.items() if shows != answered}
        assert seen == {shows: None if shows == EVERYDAY else shows for shows in seen}, answered


def test_plain_pictures_are_dots_once_that_event_is_described(albums):
    dots = Event("dots", "Dots", ("coloured circles on a plain background",))
    recogniser = Recogniser(CATALOGUE.customised([dots], ()), NETWORK.space)
    assert [recogniser.judge(albums[shows]).event for shows in (None, EVERYDAY, "zoo")] == ["dots", None, "zoo"]


def test_a_photo_is_like_itself_saved_again_and_unlike_the_others(tmp_path):
    photos = make_album(tmp_path, 30, colour="navy", shows="wedding")
    before = unit(evidence_of(photos).embeddings)
    for photo in photos:
        Image.open(photo).resize((640, 480)).save(photo, quality=50)
    alike = before @ unit(evidence_of(photos).embeddings).T >= SAME_PICTURE
    assert (alike == np.eye(30)).all()


def test_the_daemon_tags_and_searches_with_it(client, fake_network, tmp_path):
    make_album(tmp_path / "library" / "a", seed=1, shows="wedding")
    make_album(tmp_path / "library" / "b", seed=2, shows="skiing")
    client.tag([tmp_path / "library"])
    assert tags_in(tmp_path / "library") == ["Auto Events|Wedding"] * 6 + ["Auto Events|Skiing"] * 6
    assert [client.search(text).albums[0].album.event for text in ("a ski trip", "Hochzeit")] == ["skiing", "wedding"]
    assert "fake" in str(run_json("status"))


def test_asking_for_the_manifest_loads_no_numpy(fake_network):
    code = "import sys, eventrec.vision.prepared as p; print(p.read_manifest(0, 0).runtime, 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "fake False\n"
