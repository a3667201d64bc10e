import pytest

from tests.driving import QUICK_WATCHING, add_dots_event


@pytest.fixture
def library(tmp_path, home, client):
    """An empty photo folder, and a daemon that recognises the albums of tests.pictures as Dots."""
    (home / "settings.toml").write_text(QUICK_WATCHING)
    add_dots_event(client)
    folder = tmp_path / "library"
    folder.mkdir()
    return folder
