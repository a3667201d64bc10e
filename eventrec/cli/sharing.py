"""The commands that hand out an album's or a trip's photos."""

from typing import Annotated

import typer

from eventrec.cli import documents
from eventrec.cli.common import AsJson, connect, finish, print_json
from eventrec.cli.library import AlbumOrTrip, album_ref
from eventrec.cli.text import shown_path
from eventrec.errors import InvalidInput
from eventrec.uris import path_of, uri_of
from eventrec.wording import count, printable

Best = Annotated[int | None, typer.Option(min=1, max=1000, metavar="N", help="Only the N best photos.")]


def photos(path: AlbumOrTrip, best: Best = None, as_json: AsJson = False) -> None:
    """List the photos of an album or a trip, or those that are best to share."""
    with connect() as client:
        from eventrec.v1 import eventrec_pb2 as pb

        request = pb.ListPhotosRequest(album=album_ref(path), best=best or 0)
        found = [photo for page in client.pages(client.stub.ListPhotos, request) for photo in page.photos]
    if as_json:
        print_json({"photos": list(map(documents.photo, found))})
    else:
        print(*(printable(path_of(photo.uri)) for photo in found), sep="\n")


def export(
    names: Annotated[list[str], typer.Argument(metavar="ALBUM|TRIP... DEST")],
    best: Best = None,
    link: Annotated[bool, typer.Option("--link", help="Link to the photos, and copy only their sidecars.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy albums and trips into one folder each. Nothing is moved or overwritten."""
    *albums, destination = names
    if not albums:
        raise InvalidInput("Name at least one album or trip, and then the folder to export to.")
    with connect() as client:
        from eventrec.v1 import eventrec_pb2 as pb

        request = pb.ExportAlbumsRequest(
            albums=map(album_ref, albums), destination_uri=uri_of(destination), best=best or 0, link=link
        )
        done = client.call(client.stub.ExportAlbums, request)
    if as_json:
        folders, problems = list(map(path_of, done.folder_uris)), list(map(documents.problem, done.problems))
        print_json({"folders": folders, "added": done.added, "already_there": done.already_there, "problems": problems})
    else:
        there = f", beside {done.already_there:,} from before," if done.already_there else ""
        print(f"{'Linked' if link else 'Copied'} {count(done.added, 'file')}{there} into:")
        print(*(f"  {shown_path(uri)}" for uri in done.folder_uris), sep="\n")
    finish(done.problems)
