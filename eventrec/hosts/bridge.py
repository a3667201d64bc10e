"""The plugins' actions. Each reads the plugin's records, calls the daemon, and replies with what the host is to do."""

import os
from collections.abc import Callable, Container, Iterable, Sequence

from eventrec.client.api import Client, Outcome
from eventrec.errors import InvalidInput
from eventrec.hosts.ledger import Ledger
from eventrec.hosts.library import Library, is_judged
from eventrec.hosts.lines import Records, Reply
from eventrec.hosts.panel_text import confirmed_event, details, headline
from eventrec.photos.kinds import kind_of
from eventrec.progress import Progress
from eventrec.uris import path_of, readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrec.wording import count
from eventrec.xmp.darktable import LEFT_TO_PLUGIN

_PATHS_PER_CALL = 5000  # keeps a request under gRPC's 4 MB


class Bridge:
    def __init__(self, client: Client, ledger: Ledger, request: Records, reply: Reply) -> None:
        self._client = client
        self._ledger = ledger
        self._request = request
        self._reply = reply
        self._selection = list(dict.fromkeys(request.all("photo")))
        self._library = Library(client, [*request.all("folder"), *map(os.path.dirname, self._selection)])

    def show(self) -> None:
        events = self._library.events()
        for name in sorted((event.name for event in events if not event.disabled), key=str.casefold):
            self._reply("choice", name)
        albums, unseen = self._library.albums_of(self._selection)
        if not self._selection:
            self._reply("title", "Select a photo")
        elif len(albums) > 1:
            self._reply("title", f"{len(albums):,} albums are selected")
        elif albums and is_judged(self._album(albums[0])):
            explanation = self._client.call(self._client.stub.ExplainAlbum, pb.AlbumRef(id=albums[0]))
            self._reply("title", headline(explanation.album, events))
            for line in details(explanation):
                self._reply("detail", line)
        else:
            self._reply("title", "Not recognised yet" if albums or unseen else "Not a photo that eventrec can read")
        if albums and unseen:
            self._reply("detail", f"Not recognised yet: {count(len(unseen), 'selected file')}")

    def recognise(self) -> None:
        outcome = self._in_batches(lambda paths: self._client.tag(paths, report=self._report), self._photos())
        albums = {album.id: album for album in outcome.albums}
        self._deliver(albums, again=set(self._selection))
        tagged = sum(bool(album.tag) for album in albums.values())
        self._conclude(f"Tagged {tagged:,} of {count(len(albums), 'album')}.", outcome.problems)

    def confirm(self) -> None:
        album = self._only_album()
        self._answer(album, confirmed_event(album))

    def correct(self) -> None:
        """Answer with an event's name or id, or "none". Any other name becomes a new event."""
        typed = " ".join(self._request.first("event").split())
        if not typed:
            raise InvalidInput("Choose an event, or type the name of a new one.")
        album = self._only_album()
        known = {key.casefold(): event.id for event in self._library.events() for key in (event.id, event.name)}
        event = (known | {"none": "none", "no event": "none"}).get(typed.casefold())
        self._answer(album, event or self._client.call(self._client.stub.AddEvent, pb.AddEventRequest(name=typed)).id)

    def remove(self) -> None:
        photos = self._photos()
        outcome = self._in_batches(lambda paths: self._client.undo(paths, report=self._report), photos)
        self._name_our_tags()
        for path in photos:
            self._reply("tag", path, "", self._ledger.delivered(path) or "")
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
            self._reply("message", "There are no questions about your photos.")
            return
        order = list(asked)
        selected, _ = self._library.albums_of(self._selection[:1])
        chosen = order[(order.index(selected[0]) + 1) % len(order) if selected and selected[0] in asked else 0]
        for path, _ in self._library.photos(chosen):
            self._reply("reveal", path)
        self._reply("message", asked[chosen])

    def sync(self) -> None:
        """Deliver what changed after a revision, or with none, whatever the host has yet to get."""
        revision = self._client.status().revision
        after = int(self._request.first("revision") or 0)
        if after > revision:  # the index was rebuilt
            after = 0
        pages = self._client.pages(self._client.stub.ListAlbums, pb.ListAlbumsRequest(changed_after=after))
        albums = (album for page in pages for album in page.albums)
        self._deliver(album.id for album in albums if is_judged(album) and self._library.host_has(album))
        self._reply("revision", str(revision))

    def _photos(self) -> list[str]:
        if not self._selection:
            raise InvalidInput("Select a photo first.")
        if photos := [path for path in self._selection if kind_of(path) is not None and os.path.isfile(path)]:
            return photos
        raise InvalidInput("The selected files are offline, or are not photos that eventrec can read.")

    def _album(self, album_id: str) -> pb.Album:
        return self._client.call(self._client.stub.GetAlbum, pb.AlbumRef(id=album_id))

    def _only_album(self) -> pb.Album:
        """One slip must not teach the same event for a whole library."""
        photos = self._photos()
        albums, unseen = self._library.albums_of(photos)
        if len(albums) <= 1 and (unseen or not all(is_judged(self._album(each)) for each in albums)):
            self._in_batches(lambda paths: self._client.tag(paths, dry_run=True, report=self._report), photos)
            albums, _ = self._library.albums_of(photos)
        if not albums:
            raise InvalidInput("The selected files are in no album. Select a photo that eventrec can read.")
        if len(albums) > 1:
            raise InvalidInput(f"The selection spans {len(albums):,} albums. Select photos of one, and answer again.")
        return self._album(albums[0])

    def _answer(self, album: pb.Album, event: str) -> None:
        request = pb.AnswerAlbumRequest(album=pb.AlbumRef(id=album.id), event=event, wait=True)
        answer = self._client.call(self._client.stub.AnswerAlbum, request)
        self._name_our_tags()
        for path, photo in self._library.photos(album.id):
            self._reply("tag", path, photo.tag, self._ledger.delivered(path) or "")
        self._conclude("Your answer is saved.", answer.problems)

    def _deliver(self, album_ids: Iterable[str], again: Container[str] = ()) -> None:
        """A tag goes to the host once, so that the user can detach it there. `again` repeats what was not erased."""
        self._name_our_tags()
        for album_id in album_ids:
            for path, photo in self._library.photos(album_id):
                former = self._ledger.delivered(path)
                if photo.tag != former or (path in again and not photo.erased):
                    self._reply("tag", path, photo.tag, former or "")

    def _name_our_tags(self) -> None:
        for tag in self._library.our_tags():
            self._reply("ours", tag)

    def _in_batches(self, call: Callable[[Sequence[str]], Outcome], paths: Sequence[str]) -> Outcome:
        whole = Outcome()
        for start in range(0, len(paths), _PATHS_PER_CALL):
            part = call(paths[start : start + _PATHS_PER_CALL])
            whole.albums += part.albums
            whole.problems += part.problems
        return whole

    def _report(self, progress: Progress) -> None:
        share = f" {progress.done / progress.total:.0%}" if progress.total else ""
        self._reply("progress", f"{readable(progress.stage)}…{share}")
        self._reply.output.flush()

    def _conclude(self, message: str, problems: Iterable[pb.Problem]) -> None:
        in_darktable = self._request.first("catalogue").startswith("darktable")
        if failed := [problem for problem in problems if not (in_darktable and LEFT_TO_PLUGIN in problem.reason)]:
            name = readable(os.path.basename(path_of(failed[0].uri)))
            message += f" {count(len(failed), 'problem')}, such as {name}: {failed[0].reason}"
        self._reply("message", message)
