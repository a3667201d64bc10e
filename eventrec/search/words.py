"""Splits text into words, and knows those that mean the same in every library."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from babel import Locale

from eventrec.naming.languages import LANGUAGES, kinds_by_phrase, phrasebook
from eventrec.recognition.catalogue import plain_words

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
# Each Chinese or Japanese character is a word, since nothing shows where words end. So is an elided "l'" or "d'".
_TOKEN = re.compile(rf"[{_UNSPACED}]|\d+|[ldLD]['’]|[^\s\d{_UNSPACED}]+")
_COUNTRY_NICKNAMES = {
    "US": "USA, America, United States of America, Amerika, EEUU, EUA, США",
    "GB": "UK, Britain, Great Britain, Großbritannien",
    "NL": "Holland",
    "TR": "Turkey",
    "CZ": "Czech Republic",
    "KR": "Korea",
    "AE": "UAE, Emirates",
}

PLACE_PREPOSITIONS = frozenset(plain_words("in at near to nach bei en em naar w we в во").split())
FILLER = PLACE_PREPOSITIONS | frozenset(
    plain_words("""
        a an the our my of and with from on for during us me all photo photos picture pictures pics album albums
        der die das dem den des ein eine unser unsere mein meine und mit von vom im am aus auf foto fotos bilder
        le la les l d un une notre nos mon ma mes et avec de du au aux el los las nuestro nuestra mi y con del
        il lo gli nostro nostra mio mia e di della o os as nosso nossa meu minha com do da no na
        het een onze ons mijn met van op i z ze nasz nasza nasze moje zdjęcia и с на из наш наша наше мой моя фото
        の で と 年 日 的 在 和
    """).split()
)


class Word(NamedTuple):
    plain: str
    """Without case and accents."""
    start: int
    end: int

    @property
    def stem(self) -> str:
        """Without the s of a plural or a possessive, so that "Lea" finds "Léa's"."""
        return self.plain.removesuffix("s") if len(self.plain) > 3 else self.plain


def split_words(text: str) -> list[Word]:
    """The positions hold for composed text, as `composed` gives it."""
    return [Word(plain, *token.span()) for token in _TOKEN.finditer(text) for plain in plain_words(token[0]).split()]


def composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=4096)
def phrase_key(text: str) -> str:
    """Phrases are looked up without their spaces, which also serves the scripts that have none."""
    return plain_words(text).replace(" ", "")


@cache
def kinds() -> dict[str, str]:
    return {phrase_key(phrase): kind for phrase, kind in kinds_by_phrase().items()}


@cache
def months() -> dict[str, int]:
    books = [phrasebook(language) for language in LANGUAGES]
    lists = [names for book in books for names in (book.months, book.months_in_dates)]
    return {phrase_key(name): number for names in lists for number, name in enumerate(names, 1)}


@cache
def short_months() -> dict[str, int]:
    """They count only beside a year: "Jan" is also a name, and "mar" the sea."""
    return {phrase_key(name[:n]): number for number, name in enumerate(phrasebook("en").months, 1) for n in (3, 4)}


@cache
def countries() -> dict[str, str]:
    """Each country's code by its names."""
    names = [(name, code) for language in LANGUAGES for code, name in Locale(language).territories.items()]
    names += [(name, code) for code, nicknames in _COUNTRY_NICKNAMES.items() for name in nicknames.split(", ")]
    return {phrase_key(name): code for name, code in names if code.isalpha()}  # continents have numbers
