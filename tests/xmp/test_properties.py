"""The editor's laws, on generated sidecars. EVENTREC_FUZZ=N runs N fresh examples of each, for fuzzing."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eventrec.errors import SidecarError
from eventrec.xmp.record import Stamp
from tests.xmp.samples import (
    NAMESPACES,
    RDF,
    SKIING,
    WEDDING,
    foreign,
    photo,
    properties,
    read_tags,
    seen,
    tag_folder,
)

FUZZ = int(os.environ.get("EVENTREC_FUZZ", "0"))
laws = settings(
    derandomize=not FUZZ,
    max_examples=FUZZ or 150,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

LEVELS = st.sampled_from(["Wedding", "Auto Events", "Events", "Fête 婚礼", "<R&B> \"'"])
TAGS = st.lists(LEVELS, min_size=2, max_size=3).map("|".join)
STAMPS = st.builds(Stamp, st.lists(TAGS, max_size=3, unique=True).map(tuple), st.sampled_from(["", '{"a": "<&>"}']))
KEYWORDS = st.lists(LEVELS | st.sampled_from(["Anna", "a, b", "a/b", "a\\b", " padded ", ""]), min_size=1, max_size=3)
LISTS = [
    ("dc", "subject", "|"),
    ("lr", "hierarchicalSubject", "|"),
    ("digiKam", "TagsList", "/"),
    ("MicrosoftPhoto", "LastKeywordXMP", "/"),
    ("mediapro", "CatalogSets", "|"),
]


@st.composite
def sidecars(draw):
    """Text in many of the layouts that RDF and XML allow."""

    def one_of(*choices):
        return draw(st.sampled_from(choices))

    r, gap = one_of("rdf", "r"), one_of("", "\n  ", "\r\n\t")
    descriptions = [["", ""] for _ in range(draw(st.integers(1, 3)))]
    for prefix, local, separator in draw(st.lists(st.sampled_from(LISTS), unique=True)):
        entries = [separator.join(levels) for levels in draw(st.lists(KEYWORDS, max_size=3))]
        description, alias = one_of(*descriptions), one_of(prefix, f"{prefix}2")
        name, declaration = f"{alias}:{local}", f" xmlns:{alias}='{NAMESPACES[prefix]}'"
        form = one_of("Bag", "Bag", "Seq", "Seq", "Alt", "text", "attribute")
        if form == "attribute":
            description[0] += f"{declaration} {name} = {quoteattr(', '.join(entries))}"
            continue
        item = one_of("{}", "{}<!-- > -->", f"<{r}:Description><{r}:value>{{}}</{r}:value></{r}:Description>")
        items = "".join(f"{gap}<{r}:li>{item.format(escape(entry))}</{r}:li>" for entry in entries)
        value = f"{gap}<{r}:{form}>{items}{gap}</{r}:{form}>" if items else one_of(f"<{r}:{form}/>", "")
        description[1] += (
            f"{gap}<{name}{declaration}>{escape(', '.join(entries)) if form == 'text' else value}</{name}>"
        )
    one_of(*descriptions)[0] += one_of("", " f:date='2022-06-11T13:00:00+05:45' f:odd='a>b/>'")
    one_of(*descriptions)[1] += one_of(
        "",
        f"<f:region {r}:parseType='Resource'><subject xmlns='{NAMESPACES['dc']}'>Wedding</subject></f:region>",
        "<f:note><![CDATA[</rdf:RDF> é]]></f:note>",
    )
    body = "".join(
        f"{gap}<{r}:Description {r}:about=''{attributes}"
        + (f">{elements}{gap}</{r}:Description>" if elements else "/>")
        for attributes, elements in descriptions
    )
    start = f"<{r}:RDF xmlns:{r}='{RDF}' xmlns:f='urn:foreign/'"
    text = one_of(*[f"{start}>{body}{gap}</{r}:RDF>"] * 9, f"{start}/>")
    text = one_of("{}", "<x:xmpmeta xmlns:x='adobe:ns:meta/'>{}</x:xmpmeta>").format(text)
    return one_of("{}", "<?xpacket begin='\ufeff'?>{}    \n<?xpacket end='w'?>").format(text)


def encoded(text, encoding):
    if encoding == "iso-8859-1":
        return f"<?xml version='1.0' encoding='{encoding}'?>{text}".encode(encoding, "xmlcharrefreplace")
    return (text if encoding == "utf-8-sig" else "\ufeff" * (encoding != "utf-8") + text).encode(encoding)


FILES = st.builds(encoded, sidecars(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "iso-8859-1"]))


@contextmanager
def beside_a_photo(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.jpg").touch()
        Path(folder, "a.jpg.xmp").write_bytes(data)
        yield Path(folder, "a.jpg.xmp")


@laws
@given(FILES, st.lists(STAMPS, min_size=1, max_size=3))
def test_tagging_changes_nothing_foreign_twice_equals_once_and_undo_is_the_identity(data, stamps):
    with beside_a_photo(data) as sidecar:
        keywords = read_tags(str(sidecar)).keywords
        for stamp in stamps:
            tag_folder(sidecar.parent, stamp)
            tagged = sidecar.read_bytes()
            assert foreign(tagged) == foreign(data)
            assert seen(sidecar.with_suffix("")) == (stamp, (), False, keywords)
            assert not tag_folder(sidecar.parent, stamp)
            assert sidecar.read_bytes() == tagged
        tag_folder(sidecar.parent, None)
        assert sidecar.read_bytes() == data


@laws
@given(sidecars(), STAMPS)
def test_undo_after_a_change_by_someone_else_keeps_that_and_every_keyword(text, tag):
    with beside_a_photo(text.encode()) as sidecar:
        keywords = read_tags(str(sidecar)).keywords
        tag_folder(sidecar.parent, tag)
        change = b"<xmp:Label xmlns:xmp='http://ns.adobe.com/xap/1.0/'>Red</xmp:Label><eventrec:Version>"
        sidecar.write_bytes(sidecar.read_bytes().replace(b"<eventrec:Version>", change))
        tag_folder(sidecar.parent, None)
        assert foreign(sidecar.read_bytes()) == foreign(text.encode()) | {"xmp:Label": "Red"}
        assert set(read_tags(str(sidecar)).keywords) == set(keywords)
        assert b"eventrec" not in sidecar.read_bytes()


DAMAGE = st.lists(
    st.tuples(
        st.integers(0, 4095),
        st.integers(0, 12),
        st.binary(max_size=2)
        | st.sampled_from([b"<a/>", b"<!---->", b"&#0;", b" ", b"[", b"-1", b'"', b"|", b"\\ud800"]),
    ),
    min_size=1,
    max_size=2,
)


def damaged(data, damage):
    for position, length, text in damage:
        start = position % (len(data) + 1)
        data = data[:start] + text + data[start + length :]
    return data


@laws
@given(sidecars(), TAGS, st.booleans(), DAMAGE)
def test_a_damaged_sidecar_is_either_tagged_or_left_as_it_is(text, tag, tagged_before, damage):
    with beside_a_photo(text.encode()) as sidecar:
        if tagged_before:
            tag_folder(sidecar.parent, SKIING)
        data = damaged(sidecar.read_bytes(), damage)
        sidecar.write_bytes(data)
        try:
            tag_folder(sidecar.parent, tag)
        except SidecarError:
            assert sidecar.read_bytes() == data
            return
        assert read_tags(str(sidecar)).ours == tag
        assert not tag_folder(sidecar.parent, tag)
        tag_folder(sidecar.parent, None)
        assert tagged_before or sidecar.read_bytes() == data


@laws
@given(sidecars(), st.sampled_from(["a.jpg", "a.tif", "a.webp"]), st.just([]) | DAMAGE)
def test_any_photo_gets_a_sidecar_that_undo_deletes(text, name, damage):
    with tempfile.TemporaryDirectory() as folder:
        path = photo(Path(folder, name), text.encode(), {0x4746: 3, 0x010E: "Harbour"}, comment=b"ASCII\0\0\0Boat")
        path.write_bytes(damaged(path.read_bytes(), damage))
        tag_folder(folder, WEDDING)
        assert WEDDING in properties(Path(f"{path}.xmp").read_bytes())["lr:hierarchicalSubject"]
        tag_folder(folder, None)
        assert os.listdir(folder) == [name]
