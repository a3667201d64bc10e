import pytest

from eventrec.errors import EventrecError
from eventrec.evaluation.labels import check_known, read_labels, read_split
from eventrec.recognition.catalogue import load_catalogue

CATALOGUE = load_catalogue()


def read(tmp_path, content):
    for name in ("a1", "a2"):
        (tmp_path / name).mkdir()
    (tmp_path / "labels.tsv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labels(tmp_path, CATALOGUE)


@pytest.mark.parametrize(
    "content",
    [
        "album\tevents\tfit\na1\troad-trip;zoo\tok\na2\tnone\tweak\n",
        "\ufeffAlbum\tEvents\tFit\r\n a1/ \tRoad Trip; Zoo\tOK\r\n\t\t\r\n\r\na2\tNone\tWeak",
        'My labels\n\nfit,note,album,event\n,"x, y",a1,"road_trip,zoo"\n# later\nweak,,a2,no event\n',
        'sep=;\n"album";"events";"fit"\na1;"road-trip;zoo";ok\nalbum;events;fit\na2;none;weak;;\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    found = [(label.name, label.events, label.scored) for label in read(tmp_path, content)]
    assert found == [("a1", ("road-trip", "zoo"), True), ("a2", ("none",), False)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a1\tzoo\n", "no heading"),
        ("album\tevents\n", "no album to score"),
        ("album\tevents\na1\t\n", "line 2: give an album and its events"),
        ("album\tevents\na9\tzoo\n", "line 2: there is no folder 'a9'"),
        ("album\tevents\na1\tzoo\na1\tbeach\n", "line 3.*also on line 2"),
        ("album\tevents\tfit\na1\tzoo\tgood\n", "fit is 'good'"),
        ("album;events\na1;zoo;beach\n", "more cells"),
        ('album\tevents\na1\t"zoo\na2\tbeach\n', "quotes"),
        ("album\tevents\na1\tzoo\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(EventrecError, match=message):
        read(tmp_path, content)


def test_a_mistyped_event_is_not_scored_as_a_miss(tmp_path):
    with pytest.raises(EventrecError, match="Did you mean 'wedding'"):
        check_known(read(tmp_path, "album\tevents\na1\tweding\n"), CATALOGUE)


@pytest.fixture
def folders(tmp_path):
    for name in ("children_birthday/1", "saint_patricks_day/1", "saint_patricks_day/2", ".git/objects", "none/@eaDir"):
        (tmp_path / name).mkdir(parents=True)
    return read_labels(tmp_path, CATALOGUE)


def test_folders_are_labelled_by_their_parents(folders):
    assert [label.events for label in folders] == [("childrens-birthday",), ("st-patricks-day",), ("st-patricks-day",)]


def test_a_split_names_albums_with_or_without_their_event(tmp_path, folders):
    split = tmp_path / "test.txt"
    split.write_text("# test albums\n2\n\nchildren_birthday\\1\n")
    assert read_split(split, folders) == {"saint_patricks_day/2", "children_birthday/1"}
    for line, message in (("1", "several albums"), ("3", "no labelled album")):
        split.write_text(line)
        with pytest.raises(EventrecError, match=message):
            read_split(split, folders)
