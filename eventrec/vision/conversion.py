"""Turns the torch networks into files that the worker can use without torch."""

import io
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino
import torch
from timm.data.imagenet_info import ImageNetInfo

from eventrec.files import write_whole
from eventrec.vision.backbones import SIDE
from eventrec.vision.reference import SiglipTower, TextTower, Tower
from eventrec.vision.sample_pictures import sample_pictures
from eventrec.vision.text import TOKENS

CALIBRATION_PICTURES = 18
SIGLIP_IN_FLOATING_POINT = (r".*\.embeddings\..*", r".*\.head\..*", r".*\.layers\.(5|8|9|10)\.mlp\.fc2.*")
"""The first and last steps are little work and would cause much error. In those four layers a few neurons fire a
hundred times harder than the others, and would use up the whole 8-bit range."""


def convert_tower(tower: Tower) -> Any:
    example = torch.zeros((2, SIDE, SIDE, 3), dtype=torch.uint8)
    return openvino.convert_model(tower.eval(), example_input=example, input=[(-1, SIDE, SIDE, 3)])


def convert_text_tower(tower: TextTower) -> Any:
    """Only its weights become 8-bit, which halves its memory at a cosine of 0.9999."""
    shape = (TOKENS, tower.network.config.hidden_size)
    model = openvino.convert_model(tower.eval(), example_input=torch.zeros(2, *shape), input=[(-1, *shape)])
    return nncf.compress_weights(model)


def quantise_tower(tower: Tower, *, seven_bit_weights: bool) -> Any:
    """Static 8-bit quantisation. On processors without VNNI, sums of full 8-bit products overflow."""
    advanced = nncf.AdvancedQuantizationParameters(
        overflow_fix=nncf.OverflowFix.ENABLE if seven_bit_weights else nncf.OverflowFix.DISABLE
    )
    options: dict[str, Any] = {}
    if isinstance(tower, SiglipTower):
        options["ignored_scope"] = nncf.IgnoredScope(patterns=list(SIGLIP_IN_FLOATING_POINT))
        options["model_type"] = nncf.ModelType.TRANSFORMER
        # NNCF's default of 0.95 fits the scales to the calibration pictures so closely that other photos are clipped.
        advanced.smooth_quant_alphas = nncf.AdvancedSmoothQuantParameters(matmul=0.5)
        advanced.disable_bias_correction = True
    pictures = nncf.Dataset(list(sample_pictures(CALIBRATION_PICTURES, seed=0)[:, None]))
    model = convert_tower(tower)
    return nncf.quantize(model, pictures, subset_size=CALIBRATION_PICTURES, advanced_parameters=advanced, **options)


def save(model: Any, path: Path) -> list[Path]:
    """Returns the files. They are replaced, not written over, because another process may have them mapped."""
    partial = path.with_name(f"partial-{path.name}")
    openvino.save_model(model, partial, compress_to_fp16=False)
    return [partial.with_suffix(suffix).replace(path.with_suffix(suffix)) for suffix in (".bin", ".xml")]


def save_imagenet_head(tower: Tower, path: Path) -> None:
    classifier, classes = tower.network.get_classifier(), ImageNetInfo()
    labels = [classes.index_to_description(index) for index in range(classifier.out_features)]
    content = io.BytesIO()
    np.savez(content, weights=classifier.weight.detach().numpy(), bias=classifier.bias.detach().numpy(), labels=labels)
    write_whole(path, content.getvalue())
