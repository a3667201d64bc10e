"""Judges albums whose photos are all embedded, through the same sampling loop as the daemon."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from eventrec.evaluation.albums import EmbeddedAlbum
from eventrec.evaluation.metrics import AlbumResult
from eventrec.recognition.evidence import Evidence
from eventrec.recognition.recogniser import Recogniser
from eventrec.recognition.sampling import sample_until_settled
from eventrec.recognition.verdict import Verdict


@dataclass(eq=False)
class _SimulatedSample:
    total: int
    fetched: int

    def available(self) -> int:
        return self.fetched


def judge_album(recogniser: Recogniser, evidence: Evidence, *, complete: bool) -> tuple[Verdict, int]:
    """The verdict of `eventrec tag`, with or without --complete, and the number of photos that it rests on."""

    def judge(_: _SimulatedSample, size: int) -> Verdict:
        return recogniser.judge(replace(evidence, embeddings=evidence.embeddings[:size], times=evidence.times[:size]))

    def fetch(wanted: dict[_SimulatedSample, int]) -> None:
        sample.fetched = wanted[sample]

    sample = _SimulatedSample(evidence.photos, evidence.photos if complete else 0)
    ((_, verdict),) = sample_until_settled([sample], judge, fetch)
    return verdict, sample.fetched


def judge_all(recogniser: Recogniser, albums: Sequence[EmbeddedAlbum]) -> list[AlbumResult]:
    """On every photo, as in the papers."""
    verdicts = [judge_album(recogniser, album.evidence, complete=True)[0] for album in albums]
    return [AlbumResult(a.name, a.events, v.candidates[0][0], v.event) for a, v in zip(albums, verdicts, strict=True)]
