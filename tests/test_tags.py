import pytest

from eventrec.errors import InvalidInput
from eventrec.tags import check_level, check_tag

FAULTS = [
    ("a,b", "commas"),
    ("a/b", "digiKam"),
    ("a\nb", "U.000A"),
    ("a\u2028b", "U.2028"),
    ("a\uffff", "U.FFFF"),
    ("\udc80", "control"),
    ("", "empty"),
    (" ", "empty"),
    (" Party", "space"),
    ("Party\u00a0", "space"),
]


@pytest.mark.parametrize(("name", "reason"), FAULTS)
def test_what_hosts_would_misread_is_refused_at_any_level_with_the_reason(name, reason):
    for check, text in ((check_level, name), (check_tag, f"{name}|Zoo"), (check_tag, f"Auto Events|{name}")):
        with pytest.raises(InvalidInput, match=reason):
            check(text)


def test_only_a_whole_tag_may_have_several_levels():
    check_tag("Robot|Anlässe|Pünktchen & <Anton>")
    with pytest.raises(InvalidInput, match="new level"):
        check_level("Robot|Anlässe")
