"""Fetches a backbone's weights. This is the only code in eventrec that uses the network."""

import hashlib
import json
import re
import time
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.file_download import repo_folder_name
from safetensors import SafetensorError, safe_open
from sentencepiece import SentencePieceProcessor
from tqdm import tqdm

from eventrec.errors import EventrecError
from eventrec.progress import Progress, Report
from eventrec.vision.backbones import TOKENIZER_FILE, WEIGHTS_FILE, Backbone

ABANDONED_AFTER_SECONDS = 600


def fetch_weights(backbone: Backbone, report: Report) -> Path:
    """The folder that holds all of the backbone's files, downloading those that are missing or damaged."""
    if backbone.folder:
        folder = Path(backbone.folder)
        if missing := [name for name in backbone.files if not (folder / name).is_file()]:
            raise EventrecError(
                f"The model_folder {folder} lacks {', '.join(missing)}. Copy them from {_page_of(backbone)}."
            )
        if damaged := [name for name in backbone.files if not _is_whole(folder / name)]:
            raise EventrecError(
                f"In the model_folder {folder}, {', '.join(damaged)} cannot be read as part of a model. "
                f"Copy the files again from {_page_of(backbone)}."
            )
        return folder
    for name in backbone.files:
        cached = try_to_load_from_cache(backbone.repository, name, revision=backbone.revision)
        path = cached if isinstance(cached, str) and _is_whole(Path(cached)) else _download(backbone, name, report)
    return Path(path).parent


def _is_whole(file: Path) -> bool:
    """The hub client names a large file's blob by its SHA-256. Any other file can only be checked by its format."""
    try:
        if re.fullmatch("[0-9a-f]{64}", digest := file.resolve().name):
            with open(file, "rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest() == digest
        if file.name == WEIGHTS_FILE:
            safe_open(file, framework="numpy")
        elif file.name == TOKENIZER_FILE:
            SentencePieceProcessor().LoadFromSerializedProto(file.read_bytes())
        else:
            json.loads(file.read_bytes())
    except (OSError, ValueError, RuntimeError, SafetensorError):
        return False
    return True


def _download(backbone: Backbone, name: str, report: Report) -> str:
    size = f"{backbone.download_bytes / 1e9:.1f} GB"
    stage = f"Downloading {backbone.repository} from huggingface.co ({size}, once)"
    report(Progress(stage, 0, backbone.download_bytes, in_bytes=True, first_run=True))

    class Bar(tqdm):  # type: ignore[type-arg]
        def display(self, *_: Any, **__: Any) -> None:
            report(Progress(stage, int(self.n), backbone.download_bytes, in_bytes=True, first_run=True))

    started = time.time()
    _remove_parts(backbone, untouched_since=started - ABANDONED_AFTER_SECONDS)
    try:
        path = hf_hub_download(
            backbone.repository, name, revision=backbone.revision, token=False, tqdm_class=Bar, force_download=True
        )
    except Exception as error:  # the hub client passes on the errors of whichever transport it uses
        raise EventrecError(
            f"Could not download the model {backbone.repository} ({size}). Check the network and the free space in "
            f"{constants.HF_HUB_CACHE}, and run the command again. For a machine that stays offline, copy "
            f"{', '.join(backbone.files)} from {_page_of(backbone)} into a folder, and name it as model_folder in "
            f"the settings. The cause: {str(error).strip().partition(chr(10))[0]}"
        ) from error
    _remove_parts(backbone, untouched_since=started)
    return path


def _remove_parts(backbone: Backbone, untouched_since: float) -> None:
    """The hub client never reuses or removes what a killed download leaves, and that can be a gigabyte."""
    blobs = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=backbone.repository, repo_type="model"), "blobs")
    for part in blobs.glob("*.incomplete"):
        if part.stat().st_mtime < untouched_since:
            part.unlink(missing_ok=True)


def _page_of(backbone: Backbone) -> str:
    return f"https://huggingface.co/{backbone.repository}"
