"""`eventrec evaluate` with the real network."""

import json
import shutil

import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from eventrec.cli.evaluate import evaluate
from eventrec.evaluation.albums import embed_albums
from eventrec.evaluation.labels import Label
from eventrec.progress import ignore_progress
from eventrec.recognition.catalogue import load_catalogue
from eventrec.recognition.recogniser import Recogniser
from eventrec.vision.network import open_network

pytestmark = pytest.mark.model


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(evaluate)
    home = {"EVENTREC_HOME": str(tmp_path / "home")}
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), env=home, catch_exceptions=False)


def test_untaught_accuracy_on_the_sample_albums(run, shared):
    result = run(shared / "albums", "--json")
    methods = json.loads(result.stdout)["methods"]
    blend = {name: estimate["value"] for name, estimate in methods["blend"].items()}
    assert result.exit_code == 0
    assert blend["accuracy"] >= 31 / 33 and blend["precision"] >= 0.97
    assert blend["coverage"] >= 0.8 and blend["false_tags"] == 0
    assert methods["prompts"]["accuracy"]["value"] >= 28 / 33
    assert methods["graphical"]["accuracy"]["value"] >= 0.74


def test_folder_names_are_hidden_and_a_broken_photo_is_reported(run, shared, tmp_path):
    data = tmp_path / "data"
    shutil.copytree(shared / "albums" / "a10", data / "wedding" / "Wedding", copy_function=shutil.copyfile)
    (data / "zoo" / "broken").mkdir(parents=True)
    (data / "zoo" / "broken" / "1.jpg").write_text("not a photo")
    result = run(data, "--json", "--confusion", tmp_path / "matrix.png")
    document = json.loads(result.stdout)
    assert result.exit_code == 1
    assert document["confusion"] == {"wedding": {"skiing": 1}}
    assert {problem["path"] for problem in document["problems"]} == {
        str(data / "zoo/broken" / n) for n in ("", "1.jpg")
    }
    assert Image.open(tmp_path / "matrix.png").format == "PNG"


def test_blank_frames_are_no_event(tmp_path):
    for number, colour in enumerate(("black", "white", "grey", "green", "red", "navy")):
        Image.new("RGB", (640, 480), colour).save(tmp_path / f"{number}.jpg")
    network = open_network()
    (album,), _ = embed_albums([Label("Christmas", tmp_path, ("none",))], network, 1, ignore_progress)
    assert album.evidence.folder_name == ""
    assert Recogniser(load_catalogue(), network.space).judge(album.evidence).no_event > 0.95
