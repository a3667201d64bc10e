import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.errors import InvalidInput
from eventrec.tags import check_level
from eventrec.xmp.naming import NAMINGS, plan_sidecars, related_to

LONG, SHORT = NAMINGS


@pytest.mark.parametrize(
    ("files", "naming", "expected"),
    [
        ("a.jpg", LONG, {"a.jpg": "+a.jpg.xmp"}),
        ("a.jpg", SHORT, {"a.jpg": "+a.xmp"}),
        ("a.jpg a.xmp", LONG, {"a.jpg": "a.xmp"}),
        ("a.NEF a.NEF.xmp", SHORT, {"a.NEF": "a.NEF.xmp +a.xmp"}),
        (
            "a.jpg a.xmp a_02.jpg.xmp a_01.jpg.xmp a.jpg.xmp",
            LONG,
            {"a.jpg": "a.jpg.xmp a_01.jpg.xmp a_02.jpg.xmp a.xmp"},
        ),
        ("a.jpg a_01.jpg a_01.jpg.xmp", LONG, {"a.jpg": "+a.jpg.xmp", "a_01.jpg": "a_01.jpg.xmp"}),
        ("a.jpg a_01.jpg.xmp", LONG, {"a.jpg": "a_01.jpg.xmp +a.jpg.xmp"}),
        ("A.JPG a.jpg.XMP", LONG, {"A.JPG": "a.jpg.XMP"}),
        ("a.JPG a.jpg a.jpg.xmp", LONG, {"a.JPG": "+a.JPG.xmp", "a.jpg": "a.jpg.xmp"}),
        ("é.jpg e\u0301.jpg.xmp", LONG, {"é.jpg": "e\u0301.jpg.xmp"}),
        ("a.NEF a.JPG a.xmp a.NEF.xmp", LONG, {"a.NEF": "a.NEF.xmp a.xmp", "a.JPG": "+a.JPG.xmp"}),
        ("a.NEF a.JPG", SHORT, {"a.NEF": "+a.xmp", "a.JPG": "+a.JPG.xmp"}),
        ("a.DNG a.NEF a.xmp", LONG, {"a.NEF": "a.xmp", "a.DNG": "+a.DNG.xmp"}),
        ("a.HEIC a.MOV", SHORT, {"a.HEIC": "+a.HEIC.xmp", "a.MOV": "+a.MOV.xmp"}),
        ("a.jpg a.png", SHORT, {"a.jpg": "+a.jpg.xmp", "a.png": "+a.png.xmp"}),
        ("a.NEF a.NEF.jpg a.NEF.xmp", SHORT, {"a.NEF": "a.NEF.xmp +a.xmp", "a.NEF.jpg": "+a.NEF.jpg.xmp"}),
        ("a.jpg orphan.xmp a.png.xmp", LONG, {"a.jpg": "+a.jpg.xmp"}),
    ],
)
def test_plans(files, naming, expected):
    sidecars = [name for name in files.split() if name.lower().endswith(".xmp")]
    plans = plan_sidecars([name for name in files.split() if name not in sidecars], sidecars, naming)
    told = {name: " ".join([*plan.existing, *[f"+{plan.create}"][: bool(plan.create)]]) for name, plan in plans.items()}
    assert told == expected
    assert pickle.loads(pickle.dumps(plans)) == plans


STEMS = st.sampled_from(["a", "A", "a_01", "a.NEF", "a.jpg", "b"])
MEDIA = st.builds("{}.{}".format, STEMS, st.sampled_from(["jpg", "JPG", "NEF", "png", "mov"]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sets(MEDIA, max_size=6), st.sets(st.builds("{}.xmp".format, STEMS | MEDIA), max_size=5), st.sampled_from(NAMINGS)
)
def test_no_sidecar_has_two_owners_and_one_round_of_creating_is_enough(media, sidecars, naming):
    plans = plan_sidecars(sorted(media), sorted(sidecars), naming)
    created = [plan.create for plan in plans.values() if plan.create]
    claimed = [name for plan in plans.values() for name in plan.existing] + created
    assert len(claimed) == len(set(claimed))
    assert sidecars.isdisjoint(created)
    for name, plan in plan_sidecars(sorted(media), [*sidecars, *created], naming).items():
        assert plan.create is None
        assert set(plan.existing) == {*plans[name].existing, plans[name].create} - {None}


_STEMS = st.sampled_from(["a", "A", "a_01", "a_01_02", "a.b", "a.b_01", "a.jpg", "a_01.b", "b", "b_02", "é", "e\u0301"])
_FILES = st.builds(str.__add__, _STEMS, st.sampled_from([".jpg", ".JPG", ".dng", ".mov"]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sets(_FILES, max_size=12), st.sets(_STEMS | _FILES, max_size=12), st.sampled_from(NAMINGS))
def test_the_related_names_alone_give_a_files_plan(media, subjects, naming):
    media, sidecars = sorted(media), sorted(f"{subject}.xmp" for subject in subjects)
    for name, plan in plan_sidecars(media, sidecars, naming).items():
        few = ([*filter(related_to([name]), names)] for names in (media, sidecars))
        assert plan_sidecars(*few, naming)[name] == plan


def test_unknown_naming_lists_the_known():
    with pytest.raises(InvalidInput, match=r"name\.ext\.xmp or name\.xmp"):
        plan_sidecars([], [], "xmp")


@pytest.mark.parametrize("name", ["Food, Drink", "AC/DC", "a|b", "", " Party", "a\nb", "\udce9"])
def test_names_that_hosts_would_misread_are_refused(name):
    with pytest.raises(InvalidInput):
        check_level(name)
