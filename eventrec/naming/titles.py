"""Titles of albums and trips, and the tags that carry them. Standard library only, because the daemon imports this.

Times are the camera's clock, in seconds since 1970.
"""

import re
import unicodedata
from datetime import datetime, timedelta

from eventrec.naming.languages import TRIP, phrasebook

_ONE_DAY = timedelta(hours=24)
_NEEDS_THE = re.compile(
    r"(?:^|(?<= and ))(?=United |(?:Netherlands|Philippines|Bahamas|Maldives|Seychelles|Gambia|Azores|Peloponnese)\b"
    r"|Isle of |Basque Country|(?:(?!and )[\w.&]+ )+(?:Islands|Republic)\b)"
)
_HAS_FRENCH_ARTICLE = re.compile("Les? ")
_STAND_INS = ((r"(?<=\d)[,/|](?=\d)", "-"), (r"(?:\s*[,/|]\s*)+", " – "))


def album_title(
    kind_name: str | None,
    place_label: str | None,
    folder_name: str,
    start: float | None,
    end: float | None,
    language: str,
    is_stray: bool = False,
    *,
    is_town: bool = False,
) -> str:
    """`folder_name` is what `telling_name` leaves of a folder that is this album's own, or else empty."""
    if is_stray:
        subject = folder_name or phrasebook(language).everyday
    elif folder_name:
        return folder_name
    elif kind_name and place_label:
        return kind_at_place(kind_name, place_label, language, is_town=is_town)
    else:
        subject = kind_name or place_label or ""
    if start is None:
        return subject or phrasebook(language).undated
    period = _period(start, end, language, to_the_day=not is_stray)
    return f"{subject}, {period}" if subject else period[0].upper() + period[1:]


def trip_title(place_label: str | None, folder_name: str, start: float | None, end: float | None, language: str) -> str:
    return folder_name or place_label or album_title(phrasebook(language).kinds[TRIP], None, "", start, end, language)


def kind_at_place(kind_name: str, place_label: str | None, language: str, *, is_town: bool = False) -> str:
    """Such as "Wedding in Siena". It is also the text of an album's generated name tag."""
    if not place_label:
        return kind_name
    if language == "en" and not is_town:
        place_label = _NEEDS_THE.sub("the ", place_label)
    contracts = language == "fr" and _HAS_FRENCH_ARTICLE.match(place_label)  # "à Le Havre" would be "au Havre"
    wording = phrasebook(language)
    return (wording.in_town if is_town and not contracts else wording.in_area).format(kind=kind_name, place=place_label)


def name_tag(root: str, start: float | None, text: str, is_trip: bool, language: str = "en") -> str:
    """A valid tag two levels below the root, whatever the text holds."""
    level = _as_level(text)
    if start is None:
        undated = phrasebook(language).undated
        return f"{root}|{undated}|{level or undated}"
    day = date_of(start).date().isoformat()
    date = day[:7] if is_trip else day
    return f"{root}|{day[:4]}|{level if level.startswith(date) else f'{date} {level}'.strip()}"


def date_of(seconds: float) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=seconds)  # fromtimestamp refuses earlier times on Windows


def one_line(text: str) -> str:
    """The text on one line, without the characters that neither XML nor a file's name can hold."""
    kept = (" " if unicodedata.category(c) in {"Cc", "Cs"} or c in "\ufffe\uffff" else c for c in text)
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())


def _as_level(text: str) -> str:
    text = one_line(text).strip(",/| ")
    for separator, stand_in in _STAND_INS:
        text = re.sub(separator, stand_in, text)
    return text


def _period(start: float, end: float | None, language: str, to_the_day: bool) -> str:
    wording = phrasebook(language)
    first, last = date_of(start), date_of(start if end is None else end)
    if to_the_day and last - first < _ONE_DAY:
        day = "1er" if (language, first.day) == ("fr", 1) else first.day
        return wording.day.format(day=day, month=wording.months_in_dates[first.month - 1], year=first.year)
    if last - first < 31 * _ONE_DAY:
        return wording.month.format(month=wording.months[first.month - 1], year=first.year)
    return str(first.year) if first.year == last.year else f"{first.year}–{last.year}"
