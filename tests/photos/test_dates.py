import time
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.photos.capture import Capture
from eventrec.photos.dates import date_in_name, parse_stamp
from eventrec.photos.neighbours import settle_dates
from tests.photos.pictures import clock


@pytest.mark.parametrize(
    ("text", "taken", "offset"),
    [
        ("2022:06:11 13:05:01", "2022-06-11 13:05:01", None),
        ("2022:06:11 13:05:01.000", "2022-06-11 13:05:01", None),
        ("2022-06-11T13:05:01.729626112-03:30", "2022-06-11 13:05:01", -12600),
        ("2022-06-11T13:05+0200", "2022-06-11 13:05:00", 7200),
        ("2022-06-11T13:05:01Z", "2022-06-11 13:05:01", 0),
        ("2022-06-11T13:05:01+99:00", "2022-06-11 13:05:01", None),
        ("2022:06:11 24:10:00", "2022-06-11 00:10:00", None),
        ("2022:06:11   :  :  ", "2022-06-11 12:00:00", None),
        ("1955/6/1", "1955-06-01 12:00:00", None),
    ],
)
def test_stamps(text, taken, offset):
    assert parse_stamp(text) == Capture(clock(taken), offset)


@pytest.mark.parametrize(
    "text",
    [
        *("", "0000:00:00 00:00:00", "    :  :     :  :  ", "2022:02:30 10:00:00", "2022:06:11 25:00:00", "1985"),
        *("1970:01:01 01:00:00", "1969:12:31 16:00:00", "2000:01:01 00:03:10", "0001:01:01 00:00:00"),
        *("2165:06:11 13:05:01", "2002:12:08 12:00:00", "2001:01:01 00:00:00"),
    ],
)
def test_zero_blank_and_far_off_stamps_are_unknown(text):
    assert parse_stamp(text) == Capture()


@pytest.mark.parametrize(
    "name",
    [
        *("IMG_20220611_130501.jpg", "20220611_130501(0).jpg", "IMG20220611130501.jpg", "IMG_20220611_130501123.jpg"),
        *("2022-06-11 13.05.01.jpg", "signal-2022-06-11-130501.jpg", "photo_2022-06-11_13-05-01.jpg"),
        *("WhatsApp Image 2022-06-11 at 13.05.01 (2).jpeg", "Screenshot 2022-06-11 at 1.05.01\u202fPM.png"),
        *("Bildschirmfoto 2022-06-11 um 13.05.01.png", "DJI_20220611130501_0001_D.JPG", "2022-06-11_13h05m01.jpg"),
    ],
)
def test_names_with_a_time(name):
    assert date_in_name(name) == Capture(clock("2022-06-11 13:05:01"))


@pytest.mark.parametrize("name", ["IMG-20220611-WA0003.jpg", "20220611_0042.NEF", "2022-06-11 wedding 12.jpg"])
def test_names_with_only_a_day(name):
    assert date_in_name(name) == Capture(clock("2022-06-11 12:00"))


@pytest.mark.parametrize("name", ["PXL_20220611_130501123.MP.jpg", "FB_IMG_1654952701000.jpg"])
def test_names_in_utc(name):
    capture = date_in_name(name)
    assert capture.taken - capture.utc_offset == clock("2022-06-11 13:05:01")


@pytest.mark.parametrize(
    "name",
    [
        *(
            "IMG_2022.jpg",
            "P1020304.JPG",
            "120220611.jpg",
            "20221341.jpg",
            "2022061112_o.jpg",
            "11-06-2022.jpg",
            "13.05.01.jpg",
            "IMG_240622.jpg",
            "220611_130501.jpg",
            "v1.2.3.jpg",
        ),
        "20120304-1a2b-4c3d-8e9f-0123456789ab.jpg",
    ],
)
def test_numbers_that_are_no_dates(name):
    assert date_in_name(name) == Capture()


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("24-06-2022.jpg", "2022-06-24 12:00"),
        ("06-24-2022 1.05.01 PM.png", "2022-06-24 13:05:01"),
        ("06-06-2022.jpg", "2022-06-06 12:00"),
        ("Foto 5.6.2022.jpg", "2022-06-05 12:00"),
        ("photo_7@11-06-2022_13-05-01.jpg", "2022-06-11 13:05:01"),
        ("IMG_24062022_130501.jpg", "2022-06-24 13:05:01"),
        ("Photo 06-24-22, 13 05 01.jpg", "2022-06-24 13:05:01"),
    ],
)
def test_names_that_can_be_read_in_one_way_only(name, taken):
    assert date_in_name(name) == Capture(clock(taken))


@pytest.mark.parametrize(
    ("names", "first"),
    [
        (["a 05-06-2022.jpg", "a 24-06-2022.jpg"], "2022-06-05 12:00"),
        (["a 05-06-2022.jpg", "a 05-24-2022.jpg"], "2022-05-06 12:00"),
        (["a 05-06-2022.jpg", "a 06-06-2022.jpg", "a 07-06-2022.jpg"], "2022-06-05 12:00"),
        (["a 05-06-2022.jpg", "IMG_20220604_101010.jpg"], "2022-06-05 12:00"),
        (["220611_130501.jpg", "220612_090000.jpg"], "2022-06-11 13:05:01"),
        (["11.06.22.jpg", "12.06.22.jpg"], "2022-06-11 12:00"),
        (["a 05-06-2022.jpg", "a 05-06-2022 (2).jpg"], None),
        (["a 05-06-2022.jpg", "a 24-06-2022.jpg", "a 06-24-2022.jpg"], None),
        (["13.05.01.jpg", "13.05.44.jpg"], None),
    ],
)
def test_neighbours_settle_the_order_of_day_month_and_year(names, first):
    assert settle_dates([(name, date_in_name(name)) for name in names])[0].taken == (first and clock(first))


def test_a_stuck_clock_gives_way_to_the_names_but_a_burst_does_not():
    stuck = Capture(clock("2011-03-04 05:06:07"), camera="phone")
    settled = settle_dates([(f"IMG_2022061{day}_130501.jpg", stuck) for day in range(1, 5)])
    assert settled[0] == Capture(clock("2022-06-11 13:05:01"), camera="phone")
    assert settle_dates([(f"export_20220611_{number}.jpg", stuck) for number in range(5)]) == [stuck] * 5


PIECES = [
    "2022",
    "1970",
    "9999",
    "06",
    "11",
    "00",
    "24",
    "60",
    "123",
    "PXL_",
    "FB_IMG_",
    " at ",
    "PM",
    "٢٢",
    "²",
    ".jpg",
]
DATE_LIKE = st.lists(st.sampled_from([*PIECES, *"-_:./ TZ+hm1\0\udcff"]) | st.text(max_size=2), max_size=18).map(
    "".join
)


@settings(derandomize=True, max_examples=300)
@given(DATE_LIKE)
def test_any_text_gives_a_believable_date_or_none(text):
    for capture in (parse_stamp(text), date_in_name(text)):
        assert capture.taken is None or clock("1850-01-01") <= capture.taken < time.time() + 400 * 86400
        assert capture.utc_offset is None or (capture.taken is not None and abs(capture.utc_offset) <= 14 * 3600)


@settings(derandomize=True)
@given(st.datetimes(datetime(2000, 1, 2), datetime(2025, 1, 1)))
def test_every_real_date_is_read_back(moment):
    expected = Capture(clock(moment.isoformat(timespec="seconds")))
    assert parse_stamp(f"{moment:%Y:%m:%d %H:%M:%S}") == parse_stamp(moment.isoformat()) == expected
    assert date_in_name(f"IMG_{moment:%Y%m%d_%H%M%S}.jpg") == expected
