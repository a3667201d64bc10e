from pathlib import Path

import pytest

from eventrec.cli.control import stop_daemon
from eventrec.client.api import Client

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the sample data in ../shared, which is not part of this repository")
    return SHARED


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A scratch EVENTREC_HOME, whose daemon is stopped afterwards."""
    folder = tmp_path / "eventrec-home"
    folder.mkdir()
    monkeypatch.setenv("EVENTREC_HOME", str(folder))
    yield folder
    monkeypatch.setenv("EVENTREC_HOME", str(folder))
    stop_daemon()


@pytest.fixture
def client(home):
    with Client() as connected:
        yield connected
