import pytest

from tests.daemon.installations import Installation
from tests.driving import QUICK_WATCHING, add_dots_event


@pytest.fixture(autouse=True)
def _fake_network_unless_marked(request):
    if not request.node.get_closest_marker("model"):
        request.getfixturevalue("fake_network")


@pytest.fixture
def library(tmp_path, home, client):
    """An empty photo folder, and a daemon that recognises the albums of tests.pictures as Dots."""
    (home / "settings.toml").write_text(QUICK_WATCHING)
    add_dots_event(client)
    folder = tmp_path / "library"
    folder.mkdir()
    return folder


@pytest.fixture
def install(tmp_path):
    """Makes further installations, as on other computers that see the same photos."""
    made = []

    def make(name, settings=""):
        made.append(Installation(tmp_path / name, settings))
        return made[-1]

    yield make
    for installation in made:
        installation.close()
