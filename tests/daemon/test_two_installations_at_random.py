"""Two installations share one library, while the user does things at random and things go wrong.

EVENTREC_FUZZ=50 tries that many fresh seeds.
"""

import os
import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from eventrec.v1 import eventrec_pb2 as pb
from tests.daemon.installations import come_to_rest, needs_faketime, sidecar_times
from tests.driving import sidecars_in, snapshot, tags_of
from tests.pictures import EVERYDAY, make_album

SEEDS = random.sample(range(10**6), int(os.environ.get("EVENTREC_FUZZ", 0))) or [1, 2]
STEPS = 30


@dataclass
class Album:
    """The whole model: the latest answer holds, or else the guess, unless the latest word was an undo."""

    folder: Path
    guess: str
    answers: list = field(default_factory=list)
    undone: bool = False
    was_ever_undone: bool = False

    def expected(self, names):
        event = self.answers[-1].event if self.answers else self.guess
        return () if self.undone or event in ("none", EVERYDAY) else (f"Auto Events|{names.get(event, event.title())}",)


class User:
    def __init__(self, library, installations, seed, watched):
        self.library, self.installations, self.watched = library, installations, watched
        self.random, self.names, self.made = random.Random(seed), {}, 0
        self.albums = [Album(self.new_folder(), guess) for guess in ("wedding", "skiing", "concert", EVERYDAY)]
        for number, album in enumerate(self.albums):
            make_album(album.folder, 4, number, shows=album.guess)

    def new_folder(self):
        self.made += 1
        return self.library / f"a{self.made}"

    def is_foreseen(self, album):
        return album.answers or not any(other.answers for other in self.albums if other.guess == album.guess)

    def step(self):
        words = [self.tag, self.answer, self.answer, self.answer, self.retract, self.retract, self.undo, self.rename]
        mishaps = [self.dry_run, self.copy, self.move, self.answer_while_away, self.answer_and_kill]
        action = self.random.choice([*words, *mishaps, self.lose_index, self.move_clock])
        here, album = self.random.choice(self.installations), self.random.choice(self.albums)
        print(action.__name__, here.home.data.parent.name, album.folder.name)
        action(here, album)

    def tag(self, here, album):
        assert not here.tag([album.folder]).problems
        album.undone = False

    def dry_run(self, here, _):
        before = snapshot(self.library)
        here.tag([self.library], dry_run=True, method=self.random.choice(["", "prompts"]))
        come_to_rest(self.library, *self.installations)
        assert snapshot(self.library) == before

    def answer(self, here, album, wait=True):
        # Events that no album is guessed to be, so that what an answer teaches leaves the model above true.
        answer = here.answer(album.folder, event=self.random.choice(["zoo", "easter", "hiking"]), wait=wait)
        album.answers, album.undone = [*(each for each in album.answers if each.id != answer.id), answer], False
        print("  ", answer.event, answer.id)
        return answer

    def retract(self, here, album):
        listed = {each.id for each in here.answers()}
        if (known := [each for each in album.answers if each.id in listed]) and not album.undone:
            album.answers.remove(answer := self.random.choice(known))
            print("  ", answer.id)
            here.retract(answer.id)

    def undo(self, here, album):
        assert not here.undo([album.folder]).problems
        album.undone = album.was_ever_undone = True

    def rename(self, here, _):
        if shown := [album for album in self.albums if album.expected(self.names) and self.is_foreseen(album)]:
            album = self.random.choice(shown)
            event = album.answers[-1].event if album.answers else album.guess
            self.names[event] = f"{event} {self.random.randrange(1000)}"
            here.rename(event, self.names[event])

    def copy(self, _, album):
        if len(self.albums) < 6 and not album.was_ever_undone:
            self.albums.append(Album(self.new_folder(), album.guess))
            shutil.copytree(album.folder, self.albums[-1].folder, ignore=shutil.ignore_patterns("*.xmp"))

    def move(self, _, album):
        album.folder = album.folder.rename(self.new_folder())

    def answer_while_away(self, here, album):
        if known := here.albums(album.folder):
            away = self.library.rename(self.library.with_name("away"))
            request = pb.AnswerAlbumRequest(album=pb.AlbumRef(id=known[0].id), event="christmas", wait=True)
            answer = here.call(here.stub.AnswerAlbum, request)
            away.rename(self.library)
            assert answer.problems
            album.answers, album.undone = [*(each for each in album.answers if each.id != answer.id), answer], False
            here.stop()

    def answer_and_kill(self, here, album):
        self.answer(here, album, wait=False)
        here.kill()

    def lose_index(self, here, _):
        here.lose_index()

    def move_clock(self, here, _):
        here.set_clock(self.random.choice(["+2h", "-3d", "+1y"]))

    def come_to_rest(self):
        """Without a watch, an installation hears of the other's work only when `tag` is run."""
        come_to_rest(self.library, *self.installations)
        if not self.watched and (folders := [album.folder for album in self.albums if not album.undone]):
            for installation in self.random.sample(self.installations, 2) * 2:
                installation.tag(folders)
                come_to_rest(self.library, installation)


@needs_faketime
@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_at_rest_the_sidecars_match_the_latest_word(install, tmp_path, seed, watched):
    library, installations = tmp_path / "library", [install(name, "poll_seconds = 0.5") for name in ("desk", "laptop")]
    user = User(library, installations, seed, watched)
    for installation in installations if watched else ():
        installation.watch(library)
    user.come_to_rest()
    for _ in range(STEPS):
        user.step()
        user.come_to_rest()
        for album in user.albums:
            if user.is_foreseen(album):
                assert {tags_of(photo)[:1] for photo in album.folder.glob("*.jpg")} == {album.expected(user.names)}, (
                    album
                )
            elif not album.undone:  # it may learn from its copy's answer, which must not pass for its own
                assert {each.albums(album.folder)[0].source for each in installations} == {"model"}, album
            assert not (album.undone and sidecars_in(album.folder)), album
    written = sidecar_times(library)
    for installation in installations:
        installation.stop()
    user.come_to_rest()
    assert sidecar_times(library) == written
