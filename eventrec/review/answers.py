"""Passes the page's answers to the daemon in order, whether or not the page stays open."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from eventrec.client.api import Client
from eventrec.errors import NotFound
from eventrec.v1 import eventrec_pb2 as pb

Trouble = pb.Problem | str


class AnswerQueue:
    """Each step gets a number at once, so the page need not wait for sidecars on a slow disk."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._thread = ThreadPoolExecutor(1)
        self._steps: list[Future[pb.Answer]] = []
        self._lock = threading.Lock()

    def give(self, request: pb.AnswerAlbumRequest) -> int:
        request.wait = True
        return self._add(lambda: self._client.call(self._client.stub.AnswerAlbum, request))

    def take_back(self, number: int) -> int:
        given = self._step(number)
        retract = self._client.stub.RetractAnswer
        return self._add(lambda: self._client.call(retract, pb.RetractAnswerRequest(id=given.result().id, wait=True)))

    def outcome(self, number: int) -> pb.Answer:
        """Returns once the step's sidecars are written."""
        return self._step(number).result()

    def finish(self) -> list[Trouble]:
        """Wait for every step, and say what went wrong in any of them."""
        self._thread.shutdown()
        troubles: list[Trouble] = []
        for step in self._steps:
            if error := step.exception():
                troubles.append(f"An answer was not saved. {error}")
            else:
                troubles += step.result().problems
        return troubles

    def _add(self, work: Callable[[], pb.Answer]) -> int:
        with self._lock:
            self._steps.append(self._thread.submit(work))
            return len(self._steps) - 1

    def _step(self, number: int) -> Future[pb.Answer]:
        if not 0 <= number < len(self._steps):
            raise NotFound(f"There is no answer number {number}. Reload the page.")
        return self._steps[number]
