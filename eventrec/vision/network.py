"""The way into vision: a backbone, ready to embed photos and to say what its embeddings mean."""

import json
import select
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from eventrec.arrays import Floats, Pixels
from eventrec.errors import EventrecError
from eventrec.progress import Progress, Report, ignore_progress
from eventrec.vision.backbones import DEFAULT_BACKBONE, PHOTOS_PER_PASS, Backbone, backbone_named
from eventrec.vision.prepared import (
    IMAGENET_HEAD,
    VISION_MODEL,
    Manifest,
    backbone_folder,
    prepared_folder,
    read_manifest,
)
from eventrec.vision.space import ImageNetSpace, Space, TextSpace
from eventrec.vision.text import TextEncoder


class Network:
    """Each part is loaded when it is first needed: judging stored embeddings loads no runtime at all."""

    def __init__(self, backbone: Backbone, manifest: Manifest, folder: Path, threads: int, report: Report) -> None:
        self.backbone, self.manifest = backbone, manifest
        self._folder, self._threads, self._report = folder, threads, report
        self._loading = threading.Lock()
        self._embed: Callable[[Pixels], Floats] | None = None

    def embed(self, photos: Sequence[Pixels]) -> Floats:
        """(photos, dimensions), not normalised. Up to `threads` calls run side by side."""
        embed, starts = self.load(), range(0, len(photos), PHOTOS_PER_PASS)
        return np.concatenate([embed(np.stack(photos[start : start + PHOTOS_PER_PASS])) for start in starts])

    def load(self) -> Callable[[Pixels], Floats]:
        with self._loading:
            self._embed = self._embed or self._load_tower()
            return self._embed

    @cached_property
    def space(self) -> Space:
        folder = backbone_folder(self.backbone)
        if self.backbone.understands_text:
            return TextSpace(TextEncoder(Path(self.manifest.weights), folder, self._threads, self._report))
        with np.load(folder / IMAGENET_HEAD) as head:
            return ImageNetSpace(self.backbone.name, head["weights"], head["bias"], head["labels"].tolist())

    def _load_tower(self) -> Callable[[Pixels], Floats]:
        if self.manifest.runtime == "torch":
            from eventrec.vision.reference import gpu, load_tower

            return load_tower(self.backbone, Path(self.manifest.weights)).to(gpu() or "cpu").embed
        from eventrec.vision.runtime import CpuTower

        model = self._folder / VISION_MODEL
        return CpuTower(model, self.manifest.precision, self._threads, cache=self._folder / "compiled").embed


def open_network(
    backbone: str = DEFAULT_BACKBONE,
    precision: str = "auto",
    threads: int = 1,
    *,
    model_folder: str | None = None,
    report: Report = ignore_progress,
) -> Network:
    """Downloads and prepares the backbone if this machine has not done so yet."""
    chosen = backbone_named(backbone, model_folder)
    manifest = read_manifest(chosen, precision) or _prepare(chosen, precision, threads, report)
    return Network(chosen, manifest, prepared_folder(chosen, precision), threads, report)


def _prepare(backbone: Backbone, precision: str, threads: int, report: Report) -> Manifest:
    """Runs in a process of its own, which can be stopped at any moment and takes torch's gigabytes with it."""
    order = json.dumps({"name": backbone.name, "folder": backbone.folder, "precision": precision, "threads": threads})
    failure = "Preparing the model failed. It needs 3 GB of free memory; `eventrec doctor` names the log."
    progress = Progress("Preparing the model")
    command = [sys.executable, "-P", "-m", "eventrec.vision.prepare", order]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdout is not None
        try:
            while True:
                report(progress)
                if not select.select([process.stdout], [], [], 0.2)[0]:
                    continue
                if not (line := process.stdout.readline()):
                    break
                message = json.loads(line)
                failure = message.get("error", failure)
                progress = Progress(*message.get("progress", progress))
        finally:
            process.kill()
    if manifest := read_manifest(backbone, precision):
        return manifest
    raise EventrecError(failure)
