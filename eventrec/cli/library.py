"""The commands that say what is known."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from eventrec.cli import documents
from eventrec.cli.common import AsJson, complain, connect, print_json
from eventrec.cli.text import album_table, dates_of, event_of, place_of, problem_line, shown_path, table
from eventrec.errors import NotFound
from eventrec.uris import path_of, readable, uri_of
from eventrec.wording import count, percent, printable

if TYPE_CHECKING:
    from eventrec.v1 import eventrec_pb2 as pb

AlbumPath = Annotated[str, typer.Argument(metavar="PATH", help="The album's folder, one of its photos, or its id.")]


def album_ref(path_or_id: str) -> "pb.AlbumRef":
    from eventrec.v1 import eventrec_pb2 as pb

    is_id = len(path_or_id) == 12 and set(path_or_id) <= set("0123456789abcdef") and not os.path.exists(path_or_id)
    return pb.AlbumRef(id=path_or_id) if is_id else pb.AlbumRef(uri=uri_of(path_or_id))


def albums(
    path: Annotated[str, typer.Argument(metavar="[PATH]", help="Only albums here.", show_default=False)] = "",
    event: Annotated[
        str, typer.Option(metavar="ID", help="Only this event; 'none' for no tag.", show_default=False)
    ] = "",
    since: Annotated[str, typer.Option(metavar="DATE", help="2022, 2022-06 or 2022-06-11.", show_default=False)] = "",
    until: Annotated[str, typer.Option(metavar="DATE", help="Likewise, inclusive.", show_default=False)] = "",
    as_json: AsJson = False,
) -> None:
    """List the known albums."""
    with connect() as client:
        from eventrec.v1 import eventrec_pb2 as pb

        found = client.albums(path, event=readable(event), since=readable(since), until=readable(until))
        pages = client.pages(client.stub.ListProblems, pb.ListProblemsRequest(uri=uri_of(path) if path else ""))
        problems = [problem for page in pages for problem in page.problems]
    if path and not found and not os.path.exists(path):
        raise NotFound(f"There is no {path}. Check the path.")
    if as_json:
        print_json({"albums": list(map(documents.album, found)), "problems": list(map(documents.problem, problems))})
        return
    if found:
        print(album_table(found))
    else:
        print("No album matches." if event or since or until else "No albums are known yet. Run `eventrec tag FOLDER`.")
    if not (event or since or until):
        for problem in problems:
            complain(problem_line(problem))


def explain(path: AlbumPath, as_json: AsJson = False) -> None:
    """Show why an album got its verdict."""
    with connect() as client:
        explanation = client.call(client.stub.ExplainAlbum, album_ref(path))
    if as_json:
        print_json(documents.explanation(explanation))
        return
    album = explanation.album
    facts = (place_of(album), dates_of(album), f"{count(album.photos, 'photo')}, {album.analysed} looked at")
    print("  ".join(filter(None, facts)))
    print(f"Verdict: {_verdict(album)}")
    for rank, guess in zip(("Best guess", "Runner-up", "Third"), explanation.guesses, strict=False):
        print(f"\n{rank}: {guess.candidate.name} ({percent(guess.candidate.probability)})")
        for heading, reasons in (("objects", guess.objects), ("scenes", guess.scenes), ("also", guess.hints)):
            if reasons:
                print(f"  {heading + ':':9}{printable(', '.join(reasons))}")
    print("\nMost telling photos:", *(shown_path(photo.uri) for photo in explanation.telling), sep="\n  ")


def search(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to look for, in any language.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many albums and photos.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find albums and photos by what they show."""
    with connect() as client:
        found = client.search(readable(" ".join(text)), limit)
    if as_json:
        print_json(
            {
                "albums": [documents.album(each.album) | {"score": round(each.score, 4)} for each in found.albums],
                "photos": [
                    {"path": path_of(each.photo.uri), "album": each.album_id, "score": round(each.score, 4)}
                    for each in found.photos
                ],
                "embedded": found.embedded,
                "total": found.total,
            }
        )
        return
    if found.photos:
        rows = [
            (f"{each.score:.3f}", event_of(each.album), dates_of(each.album), place_of(each.album))
            for each in found.albums
        ]
        print(table(("Score", "Event", "Date", "Album"), rows), end="\n\n")
        print(
            table(("Score", "Photo"), [(f"{each.score:.3f}", shown_path(each.photo.uri)) for each in found.photos]),
            end="\n\n",
        )
    print(f"Searched {found.embedded:,} of {count(found.total, 'photo')}.")
    if found.embedded < found.total or not found.total:
        print("`eventrec tag --complete FOLDER` or `eventrec watch FOLDER` makes all of a folder searchable.")


def _verdict(album: "pb.Album") -> str:
    if album.source == "user":
        return f"{event_of(album)}, by your answer or your keywords"
    if album.event:
        return f"{event_of(album)}, {percent(album.confidence)} sure"
    return (
        "no tag, since these are everyday photos between occasions"
        if album.stray
        else "no tag, since no event is sure enough"
    )
