"""The plugins' actions. Each reads the plugin's records, calls the daemon, and replies with what the host is to do."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from eventrec.client.api import Client, Outcome
from eventrec.errors import InvalidInput, NotFound
from eventrec.hosts.catalogues import Catalogue, catalogue_name
from eventrec.hosts.delivery import Delivery
from eventrec.hosts.ledger import Ledger
from eventrec.hosts.library import Library, is_judged
from eventrec.hosts.lines import Records, Reply
from eventrec.hosts.panel_text import confirmed_event, facts, named, reasons, trip_line, verdict
from eventrec.hosts.selection import Selection
from eventrec.progress import Progress
from eventrec.uris import path_of, readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrec.wording import count
from eventrec.xmp.darktable import LEFT_TO_PLUGIN

_PATHS_PER_CALL = 5000  # keeps a request under gRPC's 4 MB


class Bridge:
    def __init__(self, client: Client, ledger: Ledger, request: Records, reply: Reply) -> None:
        self._client, self._ledger, self._request, self._reply = client, ledger, request, reply
        paths = [*request.all("photo"), *request.all("detached")]
        self._library = Library(client, [*request.all("folder"), *map(os.path.dirname, paths)])
        self._selection = Selection(request.all("photo"), self._library, lambda paths: self._tag(paths, dry_run=True))
        self._catalogue = Catalogue(catalogue_name(request), ledger.catalogues)
        self._delivery = Delivery(self._catalogue, ledger, self._library, reply)
        self._text = " ".join(readable(request.first("text")).split())
        self._revision = client.status().revision

    def show(self) -> None:
        for name in sorted((event.name for event in self._library.events() if not event.disabled), key=str.casefold):
            self._reply("choice", name)
        title, *details = self._description()
        self._reply("title", title)
        for line in details:
            self._reply("detail", line)
        self._reply("subject", self._selection.subject())

    def recognise(self) -> None:
        outcome = self._tag(self._selection.photos())
        albums = {album.id: album for album in outcome.albums}
        kept = {path for album_id in albums for path, photo in self._library.photos(album_id) if not photo.erased}
        self._delivery.update(albums, again=kept.intersection(self._selection.paths))
        tagged = [album for album in albums.values() if album.tags]
        if len(albums) == 1:
            message = f"Tagged {named(tagged[0])}." if tagged else f"{named(outcome.albums[0])} got no tag."
        else:
            message = f"Tagged {len(tagged):,} of {count(len(albums), 'album')}."
        self._conclude(message, outcome.problems)

    def confirm(self) -> None:
        album = self._selection.album()
        self._label(album, confirmed_event(album))

    def correct(self) -> None:
        if not self._text:
            raise InvalidInput("Choose an event, or type one.")
        if not self._library.knows_event(self._text):
            raise InvalidInput(
                f"There is no event “{self._text}”. To call this album so, press “name album”. "
                "For a kind of event that other albums can have too, press “new event”."
            )
        self._label(self._selection.album(), self._text)

    def new_event(self) -> None:
        """A word for an event that exists stands for that one."""
        if not self._text:
            raise InvalidInput("Type the name of the new event.")
        album, event = self._selection.album(), self._text
        if not self._library.knows_event(event):
            event = self._client.call(self._client.stub.AddEvent, pb.AddEventRequest(name=event)).id
        self._label(album, event)

    def name_album(self) -> None:
        self._name(self._selection.album())

    def name_trip(self) -> None:
        self._name(self._selection.trip())

    def trip(self) -> None:
        album = self._selection.album()
        if trip := self._library.trip_holding([album.id]):
            raise InvalidInput(f"{named(album)} is part of the trip {named(trip)} already.")
        self._deliver_and_conclude(f"{named(album)} is now a trip.", self._answer(album, trip=True).problems)

    def no_trip(self) -> None:
        trip = self._selection.trip()
        self._deliver_and_conclude(f"{named(trip)} is no longer a trip.", self._answer(trip, trip=False).problems)

    def take_out(self) -> None:
        album = self._selection.album()
        members = {path for path, _ in self._library.photos(album.id)}
        self._take_out({album.id: [path for path in self._selection.paths if path in members]})

    def detached(self) -> None:
        """Detaching the first tag takes a photo out of its album, as it does in a sidecar that the daemon reads.

        Detaching it from most of an album says that the tag is wrong, not the photos. It then merely stays off.
        """
        by_album = defaultdict(set)
        for path, tag in self._request.rows["detached"]:
            if tag in (self._ledger.delivered(path) or ()):
                with suppress(NotFound):
                    if (photo := self._library.photo(path)).tags[:1] == [tag]:  # or the plugin has detached it
                        by_album[photo.album_id].add(path)
        few = {
            album_id: sorted(paths)
            for album_id, paths in by_album.items()
            if 2 * len(paths) < sum(1 for _ in self._library.photos(album_id))
        }
        if few:
            self._take_out(few)

    def remove(self) -> None:
        photos = self._selection.photos()
        outcome = _in_batches(lambda paths: self._client.undo(paths, report=self._report), photos)
        self._delivery.clear(photos)
        self._conclude(f"Removed eventrec's tags from {count(len(photos), 'file')}.", outcome.problems)

    def question(self) -> None:
        """The best question about the host's photos; or, if one is selected, the one after it."""
        folders = self._request.all("folder")
        request = pb.ListQuestionsRequest(uris=map(uri_of, folders) if len(folders) <= _PATHS_PER_CALL else ())
        pages = self._client.pages(self._client.stub.ListQuestions, request)
        asked = {
            question.explanation.album.id: question.reason
            for page in pages
            for question in page.questions
            if self._library.host_has(question.explanation.album)
        }
        if not asked:
            self._conclude("There are no questions about your photos.", ())
            return
        order, selected = list(asked), self._selection.subject()
        chosen = order[(order.index(selected) + 1) % len(order) if selected in asked else 0]
        for path, _ in self._library.photos(chosen):
            self._reply("reveal", path)
        self._reply("message", asked[chosen], chosen)

    def sync(self) -> None:
        """Deliver what changed after a revision, or with none, whatever the host has yet to get."""
        after = int(self._request.first("revision") or 0)
        if after > self._revision:  # the index was rebuilt
            after = 0
        self._delivery.update(self._library.changed_after(after))
        self._reply("revision", str(self._revision))

    def _description(self) -> Iterator[str]:
        """The title, then the details."""
        albums, unseen = self._library.albums_of(self._selection.paths)
        album = self._library.album(albums[0]) if len(albums) == 1 else pb.Album()
        if not self._selection.paths:
            yield "Select a photo"
        elif len(albums) > 1:
            yield f"{len(albums):,} albums are selected"
        elif is_judged(album):
            yield from (album.title, verdict(album), *facts(album))
        else:
            yield "Not recognised yet" if albums or unseen else "Not a photo that eventrec can read"
        if trip := self._library.trip_holding(albums):
            yield trip_line(trip)
        if album.candidates:
            yield from reasons(self._client.call(self._client.stub.ExplainAlbum, pb.AlbumRef(id=album.id)))
        if albums and unseen:
            yield f"Not recognised yet: {count(len(unseen), 'selected file')}"

    def _tag(self, photos: Sequence[str], *, dry_run: bool = False) -> Outcome:
        return _in_batches(lambda paths: self._client.tag(paths, dry_run=dry_run, report=self._report), photos)

    def _answer(self, occasion: pb.Album | pb.Trip, **fields: Any) -> pb.Answer:
        request = pb.AnswerAlbumRequest(album=pb.AlbumRef(id=occasion.id), wait=True, **fields)
        return self._client.call(self._client.stub.AnswerAlbum, request)

    def _label(self, album: pb.Album, event: str) -> None:
        answer = self._answer(album, event=event)
        self._delivery.update([album.id], again={path for path, _ in self._library.photos(album.id)})
        self._conclude(f"Your answer for {named(answer if answer.title else album)} is saved.", answer.problems)

    def _name(self, occasion: pb.Album | pb.Trip) -> None:
        """No text brings back the generated title."""
        if not (self._text or occasion.named):
            raise InvalidInput(f"Type a name for {named(occasion)} first.")
        answer = self._answer(occasion, title=self._text)
        self._deliver_and_conclude(f"{named(occasion)} is now called “{answer.title}”.", answer.problems)

    def _take_out(self, by_album: dict[str, list[str]]) -> None:
        taken, problems = [], list[pb.Problem]()
        for album_id, paths in by_album.items():
            taken.append(f"{count(len(paths), 'file')} out of {named(self._library.album(album_id))}")
            request = pb.MovePhotosRequest(uris=map(uri_of, paths), wait=True)
            problems += self._client.call(self._client.stub.MovePhotos, request).problems
        message = f"Took {' and '.join(taken)}. To undo that, run “eventrec answers retract”."
        self._deliver_and_conclude(message, problems)

    def _deliver_and_conclude(self, message: str, problems: Iterable[pb.Problem]) -> None:
        """For the answers that can change other albums than the selected one."""
        self._delivery.update(self._library.changed_after(self._revision))
        self._conclude(message, problems)

    def _report(self, progress: Progress) -> None:
        share = f" {progress.done / progress.total:.0%}" if progress.total else ""
        self._reply("progress", f"{readable(progress.stage)}…{share}")
        self._reply.output.flush()

    def _conclude(self, message: str, problems: Iterable[pb.Problem]) -> None:
        in_darktable = self._catalogue.is_darktable
        if failed := [problem for problem in problems if not (in_darktable and LEFT_TO_PLUGIN in problem.reason)]:
            name = readable(os.path.basename(path_of(failed[0].uri)))
            message += f" {count(len(failed), 'problem')}, such as {name}: {failed[0].reason}"
        self._reply("message", message, self._selection.subject())


def _in_batches(call: Callable[[Sequence[str]], Outcome], paths: Sequence[str]) -> Outcome:
    whole = Outcome()
    for start in range(0, len(paths), _PATHS_PER_CALL):
        part = call(paths[start : start + _PATHS_PER_CALL])
        whole.albums += part.albums
        whole.problems += part.problems
    return whole
