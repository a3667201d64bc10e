"""Turns the torch networks into files that the worker can use without torch."""

import io
import os
import re
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino
import torch
from timm.data.imagenet_info import ImageNetInfo

from eventrec.files import write_whole
from eventrec.vision.backbones import SIDE
from eventrec.vision.fast_siglip import QUANTISED_MODULES, FastSiglipTower
from eventrec.vision.reference import SiglipTower, TextTower, Tower
from eventrec.vision.sample_pictures import sample_pictures
from eventrec.vision.text import TOKENS

CALIBRATION_PICTURES = 18


def convert_tower(tower: Tower) -> Any:
    shape = (1, SIDE, SIDE, 3)
    return openvino.convert_model(tower.eval(), example_input=torch.zeros(shape, dtype=torch.uint8), input=[shape])


def convert_text_tower(tower: TextTower) -> Any:
    width = tower.network.config.hidden_size
    return openvino.convert_model(
        tower.eval(), example_input=torch.zeros(2, TOKENS, width), input=[(-1, TOKENS, width)]
    )


def quantise_tower(tower: Tower, *, seven_bit_weights: bool) -> Any:
    """Static 8-bit quantisation. On processors without VNNI, sums of full 8-bit products overflow."""
    advanced = nncf.AdvancedQuantizationParameters(
        overflow_fix=nncf.OverflowFix.ENABLE if seven_bit_weights else nncf.OverflowFix.DISABLE
    )
    options: dict[str, Any] = {}
    if isinstance(tower, SiglipTower):
        model = convert_tower(FastSiglipTower(tower))
        names = [operation.get_friendly_name() for operation in model.get_ops()]
        exact = [name for name in names if not re.search(QUANTISED_MODULES, name)]
        options["ignored_scope"] = nncf.IgnoredScope(names=exact, validate=False)
        options["model_type"] = nncf.ModelType.TRANSFORMER
        # NNCF's default of 0.95 fits the scales to the calibration pictures so closely that other photos are clipped.
        advanced.smooth_quant_alphas = nncf.AdvancedSmoothQuantParameters(matmul=0.5)
        advanced.disable_bias_correction = True
    else:
        model = convert_tower(tower)
    pictures = nncf.Dataset(list(sample_pictures(CALIBRATION_PICTURES, seed=0)[:, None]))
    return nncf.quantize(model, pictures, subset_size=CALIBRATION_PICTURES, advanced_parameters=advanced, **options)


def save(model: Any, path: Path, *, half: bool) -> None:
    """The .xml file appears last, so its presence means that the weights beside it are whole."""
    partial = path.with_name(f"partial-{path.name}")
    openvino.save_model(model, partial, compress_to_fp16=half)
    for suffix in (".bin", ".xml"):
        os.replace(partial.with_suffix(suffix), path.with_suffix(suffix))


def save_imagenet_head(tower: Tower, path: Path) -> None:
    classifier, classes = tower.network.get_classifier(), ImageNetInfo()
    labels = [classes.index_to_description(index) for index in range(classifier.out_features)]
    content = io.BytesIO()
    np.savez(content, weights=classifier.weight.detach().numpy(), bias=classifier.bias.detach().numpy(), labels=labels)
    write_whole(path, content.getvalue())
