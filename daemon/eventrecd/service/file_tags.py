"""The call that gives the whole library's tags in bulk."""

import os
from collections import defaultdict

from eventrec.uris import uri_of
from eventrec.v1 import eventrec_pb2 as pb
from eventrecd.daemon import Daemon
from eventrecd.intent.snapshot import Intent
from eventrecd.service.messages import kind_among
from eventrecd.service.pages import size_of, span_of, token_for
from eventrecd.store.albums import AlbumRow
from eventrecd.store.files import DueRow
from eventrecd.store.stamps import from_lines


def list_file_tags(daemon: Daemon, request: pb.ListFileTagsRequest) -> pb.ListFileTagsResponse:
    intent, size, (after_id, _) = daemon.intent, size_of(request.page), span_of(request.page)
    files = daemon.index.files.dues(after_id, size)
    response = pb.ListFileTagsResponse(next_page_token=token_for(files[-1].id) if len(files) == size else "")
    if not request.page.token:
        response.undone.update({uri_of(path): order for path, order in intent.choices.undone.items()})
    groups: dict[tuple[str, str | None, str | None, int], list[DueRow]] = defaultdict(list)
    for file in files:
        groups[file.folder, file.album_id, file.due, file.undone].append(file)
    for (folder, album_id, due, undone), members in groups.items():
        album = daemon.index.albums.get(album_id)
        response.groups.add(
            folder_uri=uri_of(folder),
            names=[os.fsencode(file.name) for file in members],
            shots=[file.position or 0 for file in members],
            album_id=album_id or "",
            album_photos=album.photos if album else 0,
            tag=kind_among(from_lines(due), intent),
            tags=from_lines(due),
            order=max(undone, _latest_word(album, intent) if album else 0),
        )
    return response


def _latest_word(album: AlbumRow, intent: Intent) -> int:
    answers = intent.answers_with_ids(f"{album.answer_id or ''} {album.retractions}")
    return max([album.apart, *(answer.revised for answer in answers)])
