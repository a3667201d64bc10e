"""Passes the page's answers to the daemon, and follows each into the sidecars whether or not the page stays open."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from eventrec.client.api import Client
from eventrec.errors import EventrecError, Unavailable
from eventrec.v1 import eventrec_pb2 as pb


class Answers:
    """May be shared between threads."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._thread = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._is_finished = False
        self._unwritten: dict[str, pb.Answer] = {}
        """By id, the answers whose sidecars had problems. Replaced as a whole, so that reading needs no lock."""

    def give(self, store: Callable[[], pb.Answer]) -> pb.Answer:
        """Returns once the answer or retraction is stored, so the page need not wait for sidecars on a slow disk."""
        with self._lock:
            self._require_running()
            answer = store()
            self._thread.submit(self._follow, answer)
        return answer

    def wait(self, *, retry: bool = False) -> list[pb.Problem]:
        """The problems that are left once everything given so far has been written."""
        with self._lock:
            self._require_running()
            last = self._thread.submit(self._retry if retry else lambda: None)
        last.result()
        return self.problems()

    def problems(self) -> list[pb.Problem]:
        problems = (problem for answer in self._unwritten.values() for problem in answer.problems)
        return list({(problem.uri, problem.reason): problem for problem in problems}.values())

    def finish(self) -> list[pb.Problem]:
        with self._lock:
            self._is_finished = True
        self._thread.shutdown()
        self._retry()
        return self.problems()

    def _require_running(self) -> None:
        if self._is_finished:
            raise Unavailable("The review command has ended. Run “eventrec review” again.")

    def _follow(self, answer: pb.Answer) -> None:
        """A later answer may leave nothing to write for an earlier one."""
        earlier = {key: each for key, each in self._unwritten.items() if each.album_id == answer.album_id}
        for each in (earlier | {answer.id: answer}).values():
            self._apply(each)

    def _retry(self) -> None:
        for answer in self._unwritten.values():
            self._apply(answer)

    def _apply(self, answer: pb.Answer) -> None:
        try:
            applied = self._client.call(self._client.stub.ApplyAnswer, pb.ApplyAnswerRequest(id=answer.id))
        except EventrecError as error:
            problems = [pb.Problem(uri=uri, reason=str(error)) for uri in answer.folder_uris]
            applied = pb.Answer(
                id=answer.id, album_id=answer.album_id, folder_uris=answer.folder_uris, problems=problems
            )
        self._unwritten = {key: each for key, each in (self._unwritten | {answer.id: applied}).items() if each.problems}
