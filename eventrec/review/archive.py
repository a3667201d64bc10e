"""The best photos of an album or a trip as a ZIP file, which the browser saves wherever its user likes."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eventrec.client.api import Client
from eventrec.errors import EventrecError
from eventrec.uris import path_of, readable, uri_of
from eventrec.v1 import eventrec_pb2 as pb


@contextmanager
def best_photos(client: Client, album_id: str, count: int) -> Iterator[Path]:
    """It holds what `eventrec export --best` copies: the originals, with their sidecars."""
    with tempfile.TemporaryDirectory(prefix="eventrec-") as scratch:
        links, archive = Path(scratch, "links"), Path(scratch, "best.zip")
        request = pb.ExportAlbumsRequest(
            albums=[pb.AlbumRef(id=album_id)], destination_uri=uri_of(links), best=count, link=True
        )
        exported = client.call(client.stub.ExportAlbums, request)
        if exported.problems:
            problem = exported.problems[0]
            raise EventrecError(f"Nothing was saved. {readable(path_of(problem.uri))}: {problem.reason}")
        if not exported.added:
            raise EventrecError("Nothing was saved, since none of the photos can be read. Is their drive connected?")
        try:
            with zipfile.ZipFile(archive, "w", strict_timestamps=False) as zipped:
                for path in sorted(links.glob("*/*")):
                    zipped.write(path, readable(str(path.relative_to(links))))
        except OSError as error:
            raise EventrecError(f"Nothing was saved: {error.strerror}. Check the free space in {scratch}.") from error
        yield archive
