import http.client
import io
import json
import os
import socket
import sys
from urllib.parse import urlsplit

import pytest
from PIL import Image

from eventrec.errors import InvalidInput
from eventrec.review.backend import Backend
from eventrec.review.server import MAX_BODY_BYTES, serve
from tests.pictures import make_album


@pytest.fixture
def backend(client):
    made = Backend(client)
    yield made
    made.finish()


@pytest.fixture
def access(backend):
    with serve(backend) as made:
        yield made


def fetch(url, body=None, **headers):
    parts = urlsplit(url)
    if body is not None:
        headers = {"Origin": f"http://{parts.netloc}", **headers}
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    try:
        sent = {name: value for name, value in headers.items() if value is not None}
        connection.request("GET" if body is None else "POST", parts.path, body, sent)
        response = connection.getresponse()
        response.body = response.read()
        return response
    finally:
        connection.close()


def test_the_page_comes_with_its_guards(access):
    response = fetch(access.url)
    assert access.url.startswith("http://127.0.0.1:")
    assert b"<title>eventrec</title>" in response.body
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert response.headers["Referrer-Policy"] == "no-referrer"
    assert fetch(access.url.rstrip("/")).headers["Location"] == access.root


def test_secret_host_and_origin_must_all_be_right(access):
    port = urlsplit(access.url).port
    call = f"{access.url}rpc/ListEvents"
    assert fetch(call, b"{}").status == 200
    assert fetch(access.url, Host=f"localhost:{port}").status == 200
    refused = [
        fetch(f"http://127.0.0.1:{port}/"),
        fetch(f"http://127.0.0.1:{port}/main.js"),
        fetch(access.url[:-2] + "/"),
        fetch(access.url, Host=f"photos.example:{port}"),
        fetch(access.url, Origin="http://photos.example"),
        fetch(call, b"{}", Origin=f"http://127.0.0.1:{port + 1}"),
        fetch(call, b"{}", Origin="null"),
        fetch(call, b"{}", Origin=None),
    ]
    assert [response.status for response in refused] == [403] * len(refused)
    assert not any(access.root in f"{response.headers}{response.body}" for response in refused)


def test_the_browsers_ticket_works_once(access):
    assert access.root not in access.ticket_url
    assert fetch(access.ticket_url).headers["Location"] == access.root
    assert fetch(access.ticket_url).status == 403


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux names a connection's owner")
def test_another_user_can_neither_use_nor_spoil_the_ticket(access, monkeypatch):
    someone_else = os.getuid() + 1
    with monkeypatch.context() as patch:
        patch.setattr(os, "getuid", lambda: someone_else)
        assert fetch(access.ticket_url).status == 403
    assert fetch(access.ticket_url).status == 303


def test_wrong_requests_get_a_message(access):
    for route, body, status in [
        ("../server.py", None, 404),
        ("photos/12345/small", None, 404),
        ("photos/1/huge", None, 404),
        ("rpc/ExportAnswers", b"{}", 404),
        ("rpc/ListAlbums", b"{", 400),
        ("rpc/ListAlbums", b"\xff", 400),
        ("rpc/ListAlbums", b'{"since": "last summer"}', 400),
        ("rpc/ExportAlbums", b"{}", 404),
        ("rpc/RetractAnswer", b'{"id": "unknown"}', 404),
        ("best/unknown/12", None, 404),
    ]:
        response = fetch(access.url + route, body)
        assert (route, response.status) == (route, status)
        assert json.loads(response.body)["error"]
    assert fetch(f"{access.url}rpc/AnswerAlbum", b"", **{"Content-Length": str(MAX_BODY_BYTES + 1)}).status == 400


def test_a_port_in_use_is_explained(backend):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(InvalidInput, match="Choose another"),
        serve(backend, taken.getsockname()[1]),
    ):
        pass


def test_thumbnails_are_served_by_id_and_a_damaged_photo_costs_only_its_own(fake_network, client, access, tmp_path):
    make_album(tmp_path / "album", 2, 1)
    client.tag([tmp_path / "album"], dry_run=True)
    good, bad = sorted((tmp_path / "album").glob("*.jpg"))
    good_url, bad_url = (f"{access.url}photos/{client.photo(path).id}/small" for path in (good, bad))
    bad.write_bytes(b"no longer a photo")
    assert fetch(bad_url).status == 422
    assert Image.open(io.BytesIO(fetch(good_url).body)).format == "JPEG"
