import io
import os

from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.hosts.lines import Records, encode


@settings(derandomize=True)
@given(st.lists(st.lists(st.binary().map(os.fsdecode), min_size=1)))
def test_any_bytes_survive_the_trip(rows):
    stream = io.BytesIO(b"".join(encode("tag", *row) for row in rows))
    assert Records(stream).rows["tag"] == rows
