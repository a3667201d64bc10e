"""The calls with which a client shows the library, and what holds for one album."""

from datetime import datetime

import pytest

from eventrec.errors import EventrecError, InvalidInput, NotFound
from eventrec.uris import uri_of
from eventrec.v1 import eventrec_pb2 as pb
from tests.driving import tags_in, user_sidecar
from tests.pictures import make_album, make_roll


def test_every_count_of_the_timeline_is_the_length_of_its_list(client, tmp_path):
    def timeline(**request):
        return client.call(client.stub.ListTimeline, pb.ListTimelineRequest(**request))

    make_roll(tmp_path / "photos" / "Camera")
    make_album(tmp_path / "photos" / "Countdown", 6, 2, datetime(2022, 12, 31, 23, 45), shows="concert")
    client.tag([tmp_path / "photos"])
    whole = timeline()
    assert [entry.WhichOneof("item") for entry in whole.entries] == ["album", "trip", "album", "everyday_photos"]
    assert [(count.year, count.entries) for count in whole.by_year] == [(0, 3), (2023, 1), (2022, 3)]
    for count in (*whole.by_kind, *whole.by_year, *timeline(year=2023).by_kind, *timeline(event="wedding").by_year):
        entries = timeline(event=count.event, group=count.group, year=count.year).entries
        assert sum(not entry.everyday_photos for entry in entries) == count.entries
    rest = timeline(page=pb.Page(token=timeline(page=pb.Page(size=3)).next_page_token))
    assert [entry.everyday_photos for entry in rest.entries] == [26]
    with pytest.raises(InvalidInput):
        timeline(group="favourites")


def test_an_album_lists_the_answers_that_hold_and_refuses_to_lose_one_unseen(client, tmp_path):
    def answer(**request):
        return client.call(client.stub.AnswerAlbum, pb.AnswerAlbumRequest(album=album, **request))

    def holding():
        return client.call(client.stub.ListAnswers, pb.ListAnswersRequest(album=album)).answers

    photos = make_album(tmp_path / "a")
    client.label(make_album(tmp_path / "b", seed=1)[0], "zoo")
    album = pb.AlbumRef(uri=uri_of(photos[0]))
    first = answer(event="wedding", typical_uris=[uri_of(photos[1])], seen=pb.SeenAnswers())
    with pytest.raises(EventrecError, match="answered elsewhere"):
        answer(event="birthday", seen=pb.SeenAnswers())
    answer(title="Anna", seen=pb.SeenAnswers())
    second = answer(event="birthday", seen=pb.SeenAnswers(ids=[first.id]), wait=True)
    assert [each.event or each.name for each in holding()] == ["birthday", "Anna"]
    client.call(client.stub.RetractAnswer, pb.RetractAnswerRequest(id=second.id))
    client.call(client.stub.ApplyAnswer, pb.ApplyAnswerRequest(id=second.id))
    assert [list(each.typical_uris) for each in holding()] == [[], [uri_of(photos[1])]]
    assert tags_in(tmp_path / "a") == ["Auto Events|Wedding"] * 6


def test_repeating_the_latest_answer_restores_its_erased_tag(client, tmp_path):
    photos = make_album(tmp_path / "a")
    client.label(photos[0], "wedding")
    user_sidecar(photos[0], "Anna")
    client.tag([tmp_path / "a"])
    client.label(photos[0], "wedding")
    assert tags_in(tmp_path / "a") == ["Auto Events|Wedding"] * 6


def test_typed_words_stand_for_events(client):
    def event(text):
        return client.call(client.stub.GetEvent, pb.GetEventRequest(text=text)).id

    assert [event(text) for text in ("Weihnachten", "hike", "Reise", "none")] == ["christmas", "hiking", "trip", "none"]
    with pytest.raises(NotFound):
        event("Anna and Ben")
