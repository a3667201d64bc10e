"""The program that downloads a backbone, converts it, and keeps the fastest form that agrees with the reference.

It writes its progress, or its failure, as lines of JSON, and ends when its standard input is closed.
"""

import fcntl
import json
import os
import shutil
import sys
import threading
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from eventrec.errors import EventrecError
from eventrec.progress import Progress, Report
from eventrec.vision.backbones import Backbone, backbone_named
from eventrec.vision.checksums import Compare, find_mismatch, record_checksums
from eventrec.vision.download import fetch_weights
from eventrec.vision.prepared import (
    COMPILED_FOLDER,
    IMAGENET_HEAD,
    MANIFEST_FILE,
    TEXT_MODEL,
    VISION_MODEL,
    Manifest,
    backbone_folder,
    prepared_folder,
    read_manifest,
)

if TYPE_CHECKING:
    from eventrec.vision.reference import Tower

STAGE = "Preparing the model for this machine (once, about a minute)"


def prepare(backbone: Backbone, precision: str, threads: int, report: Report) -> None:
    common = backbone_folder(backbone)
    common.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(common / "lock", "w") as lock:
        report(Progress("Waiting for another eventrec to prepare the model"))
        fcntl.flock(lock, fcntl.LOCK_EX)
        if read_manifest(backbone, precision, Compare.ALL_FILES):
            return
        weights = fetch_weights(backbone, report)
        report(Progress(STAGE, 0, 3, first_run=True))
        import torch

        from eventrec.vision.reference import load_tower

        torch.set_num_threads(threads)
        tower = load_tower(backbone, weights)
        if find_mismatch(common, Compare.ALL_FILES):
            _convert_common(backbone, weights, tower)
        report(Progress(STAGE, 1, 3, first_run=True))
        _convert_vision(backbone, precision, weights, tower, threads, report)


def _convert_common(backbone: Backbone, weights: Path, tower: "Tower") -> None:
    from eventrec.vision import conversion, reference

    folder = backbone_folder(backbone)
    if backbone.understands_text:
        made = conversion.save(conversion.convert_text_tower(reference.TextTower(weights)), folder / TEXT_MODEL)
    else:
        conversion.save_imagenet_head(tower, folder / IMAGENET_HEAD)
        made = [folder / IMAGENET_HEAD]
    _record(folder, made, backbone, weights)


def _convert_vision(
    backbone: Backbone, precision: str, weights: Path, tower: "Tower", threads: int, report: Report
) -> None:
    from eventrec.vision import conversion, runtime, trials

    folder = prepared_folder(backbone, precision)
    chosen, description = trials.choose_form(tower, precision)
    report(Progress(STAGE, 2, 3, first_run=True))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    made = [folder / MANIFEST_FILE]
    if chosen.model is not None:
        made += conversion.save(chosen.model, folder / VISION_MODEL)
        runtime.load_cpu_tower(folder / VISION_MODEL, chosen.precision, threads, folder / COMPILED_FOLDER)
    Manifest(str(weights), "torch" if chosen.model is None else "openvino", chosen.precision, description).save(folder)
    _record(folder, made, backbone, weights)


def _record(folder: Path, made: list[Path], backbone: Backbone, weights: Path) -> None:
    """The weights are listed too: they are still read later, and what was made from them is void if they change."""
    os.sync()  # the record vouches for these files, also after a power cut
    record_checksums(folder, [*(weights.absolute() / name for name in backbone.files), *made])


def main() -> None:
    order = json.loads(sys.argv[1])
    messages = os.fdopen(os.dup(1), "w", buffering=1)
    # The libraries print progress bars and advice that would only confuse.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.environ["TRANSFORMERS_VERBOSITY"] = "error"
    warnings.simplefilter("ignore")
    threading.Thread(target=_exit_with_parent, daemon=True).start()

    def report(progress: Progress) -> None:
        print(json.dumps({"progress": progress}), file=messages)

    try:
        prepare(backbone_named(order["name"], order["folder"]), order["precision"], order["threads"], report)
    except EventrecError as error:
        print(json.dumps({"error": str(error)}), file=messages)
    except OSError as error:
        advice = f"Could not prepare the model: {error}. Make room or allow writing there, and run the command again."
        print(json.dumps({"error": advice}), file=messages)


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
