"""Chooses the form in which a network runs on this machine, by trying the forms against the torch reference."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from eventrec.arrays import Floats, Pixels, unit
from eventrec.vision import conversion
from eventrec.vision.backbones import PHOTOS_PER_PASS
from eventrec.vision.reference import Tower, gpu
from eventrec.vision.runtime import CpuTower, has_bf16
from eventrec.vision.sample_pictures import sample_pictures

LEAST_AGREEMENT = 0.97
"""The mean cosine to the reference below which a form is not used."""
CHECK_PICTURES = 12


@dataclass(frozen=True)
class Trial:
    name: str
    precision: str
    model: Any
    """The OpenVINO model; None for torch on a GPU."""
    agreement: float
    seconds: float


Attempt = Callable[[str, str, Any], Trial]


def choose_form(tower: Tower, precision: str) -> tuple[Trial, str]:
    """The form to use and a sentence on why. A precision that the user named is taken whatever it scores."""
    pictures = sample_pictures(CHECK_PICTURES, seed=1)
    expected = unit(tower.embed(pictures))

    def attempt(name: str, precision: str, model: Any) -> Trial:
        runner = copy.deepcopy(tower).to(gpu()) if model is None else CpuTower(model, precision, threads=1)
        embeddings, seconds = _run(runner.embed, pictures)
        return Trial(name, precision, model, float((unit(embeddings) * expected).sum(axis=1).mean()), seconds)

    if precision != "auto":
        trial = _first_agreeing(
            _int8_trials(tower, attempt) if precision == "int8" else _float_trials(tower, attempt, precision)
        )[-1]
        return trial, f"{_describe(trial)}, as the settings ask"
    trials = []
    if device := gpu():
        try:
            trials.append(attempt(f"torch on {device}", "fp32", None))
        except RuntimeError:  # torch also lists cards that are too old for it, or whose memory is full
            trials.append(Trial(f"torch on {device}", "fp32", None, math.nan, math.inf))
    trials += _first_agreeing(_int8_trials(tower, attempt))
    trials += _first_agreeing(_float_trials(tower, attempt, "bf16"))
    return fastest_agreeing(trials)


def fastest_agreeing(trials: list[Trial]) -> tuple[Trial, str]:
    """`trials` are in order of preference, and the last is the most exact: it is used if none agrees."""
    chosen = min(filter(_agrees, trials), key=lambda trial: trial.seconds, default=trials[-1])
    return chosen, "; ".join([_describe(chosen), *map(_why_not, trials[: trials.index(chosen)])])


def _why_not(trial: Trial) -> str:
    if math.isnan(trial.agreement):
        return f"{trial.name} does not work here"
    return f"{trial.name} is slower here" if _agrees(trial) else f"{trial.name} disagrees here ({trial.agreement:.3f})"


def _int8_trials(tower: Tower, attempt: Attempt) -> Iterator[Trial]:
    yield attempt("OpenVINO int8", "int8", conversion.quantise_tower(tower, seven_bit_weights=False))
    yield attempt("OpenVINO int8 with 7-bit weights", "int8", conversion.quantise_tower(tower, seven_bit_weights=True))


def _float_trials(tower: Tower, attempt: Attempt, precision: str) -> Iterator[Trial]:
    model = conversion.convert_tower(tower)
    if precision == "bf16" and has_bf16():
        yield attempt("OpenVINO bf16", "bf16", model)
    yield attempt("OpenVINO fp32", "fp32", model)


def _first_agreeing(trials: Iterator[Trial]) -> list[Trial]:
    """The trials up to the first that agrees."""
    tried = []
    for trial in trials:
        tried.append(trial)
        if _agrees(trial):
            break
    return tried


def _run(embed: Callable[[Pixels], Floats], pictures: Pixels) -> tuple[Floats, float]:
    """The embeddings, and the shortest time that a pass took: the least disturbed by other programs."""
    embeddings, times = [], []
    for batch in np.split(pictures, len(pictures) // PHOTOS_PER_PASS):
        started = time.perf_counter()
        embeddings.append(embed(batch))
        times.append(time.perf_counter() - started)
    return np.concatenate(embeddings), min(times)


def _agrees(trial: Trial) -> bool:
    return trial.agreement >= LEAST_AGREEMENT


def _describe(trial: Trial) -> str:
    return f"{trial.name} (mean cosine {trial.agreement:.3f} to the reference)"
