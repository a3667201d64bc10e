"""The date and place in the JSON file that Google Takeout puts beside a photo or video."""

import json
import os
import re
from contextlib import suppress

from eventrec.photos.capture import Capture, located_at
from eventrec.photos.dates import from_utc

_LONGEST_STEM = 46
_COUNTER = re.compile(r"\(\d+\)$")
_EDITED = re.compile(r"-[^\W\d_]+(?: [^\W\d_]+)?$")
"""Such as "-edited" or "-ha editado", in the account's language."""
_LIVE_CLIPS = (".mp4", ".mov")


def record_names(name: str) -> list[str]:
    """What this file's record may be called, the likeliest first.

    Google clips long names, moves a duplicate's "(1)" to the end, and gives edits and live clips no record.
    """
    stem, extension = os.path.splitext(name)
    spellings = [(stem, "")]
    if counter := _COUNTER.search(stem):
        spellings.append((stem[: counter.start()], counter[0]))
    spellings += [(_EDITED.sub("", each), number) for each, number in spellings]
    extensions = [extension, *((".HEIC", ".JPG", ".heic", ".jpg") if extension.lower() in _LIVE_CLIPS else ()), ""]
    names = (
        f"{(each + ending + suffix)[:_LONGEST_STEM]}{number}.json"
        for ending in extensions
        for each, number in spellings
        for suffix in (".supplemental-metadata", "")
    )
    return list(dict.fromkeys([f"{name}.supplemental-metadata.json", f"{name}.json", *names]))


def parse_record(data: bytes) -> Capture:
    """Anything that is not such a record says nothing."""
    capture = Capture()
    with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        record = json.loads(data)
        # "creationTime" is that of the upload.
        capture = from_utc(int(record["photoTakenTime"]["timestamp"]))
        for place in filter(None, map(record.get, ("geoData", "geoDataExif"))):
            capture = capture.completed_by(located_at(float(place["latitude"]), float(place["longitude"])))
    return capture
