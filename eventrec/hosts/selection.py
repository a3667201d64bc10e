"""The photos that are selected in a host, and the album or the trip that they stand for."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from eventrec.errors import InvalidInput, NotFound
from eventrec.hosts.library import Library, is_judged
from eventrec.hosts.panel_text import named
from eventrec.photos.kinds import kind_of
from eventrec.v1 import eventrec_pb2 as pb


class Selection:
    """Raises InvalidInput where the selection does not fit. `look_at` has photos recognised, as by a dry run."""

    def __init__(self, paths: Iterable[str], library: Library, look_at: Callable[[Sequence[str]], object]) -> None:
        self.paths = list(dict.fromkeys(paths))
        self._library, self._look_at = library, look_at

    def photos(self) -> list[str]:
        if not self.paths:
            raise InvalidInput("Select a photo first.")
        if photos := [path for path in self.paths if kind_of(path) is not None and os.path.isfile(path)]:
            return photos
        raise InvalidInput("The selected files are offline, or are not photos that eventrec can read.")

    def album(self) -> pb.Album:
        """One slip must not change a whole library."""
        albums = self._albums()
        if len(albums) > 1:
            raise InvalidInput(f"The selection spans {len(albums):,} albums. Select photos of one, and answer again.")
        return self._library.album(albums[0])

    def trip(self) -> pb.Trip:
        albums = self._albums()
        if trip := self._library.trip_holding(albums):
            return trip
        if len(albums) > 1:
            raise InvalidInput("The selected photos are not all of one trip. Select photos of one, and answer again.")
        raise InvalidInput(f"{named(self._library.album(albums[0]))} is in no trip.")

    def subject(self) -> str:
        """A key that stays the same while the user moves about in one album."""
        if not self.paths:
            return ""
        with suppress(NotFound):
            return self._library.photo(self.paths[0]).album_id or self.paths[0]
        return os.path.dirname(self.paths[0])

    def _albums(self) -> list[str]:
        photos, library = self.photos(), self._library
        albums, unseen = library.albums_of(photos)
        if len(albums) <= 1 and (unseen or not all(is_judged(library.album(each)) for each in albums)):
            self._look_at(photos)
            albums, _ = library.albums_of(photos)
        if not albums:
            raise InvalidInput("The selected files are in no album. Select a photo that eventrec can read.")
        return albums
