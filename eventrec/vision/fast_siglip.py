"""SigLIP's vision tower, rearranged so that it runs fast and stays accurate in 8-bit arithmetic.

Tokens that say the same thing (sky, wall, grass) are merged half-way up, after Bolya et al., *Token Merging: Your ViT
But Faster* (2023). This needs no training and saves a quarter of the arithmetic.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from eventrec.vision.reference import SiglipTower, Tower

TOKENS_AFTER_LAYER = {4: 144, 7: 96}
"""Of 196. Merging earlier costs much more accuracy, and merging later saves little."""
QUANTISED_MODULES = r"blocks\.(\d+\.(query_key_value|attend|attention_out|expand)|(?!5|8|9|10|11)\d+\.contract)"
"""Only these become 8-bit. The first and last steps are little work and would cause much error, and in five layers a
few neurons fire a hundred times harder than the others, which would use up the whole 8-bit range."""


class FastSiglipTower(SiglipTower):
    def __init__(self, reference: Tower) -> None:
        super().__init__(copy.deepcopy(reference.network))
        self.blocks = nn.ModuleList(
            Block(layer, TOKENS_AFTER_LAYER.get(depth)) for depth, layer in enumerate(self.network.encoder.layers)
        )
        del self.network.encoder  # so that each module has one name, by which QUANTISED_MODULES finds it

    def forward(self, pixels: Tensor) -> Any:
        tokens = self.network.embeddings(self.standardise(pixels))
        patches = None
        for block in self.blocks:
            tokens, patches = block(tokens, patches)
        assert patches is not None
        tokens, head = self.network.post_layernorm(tokens), self.network.head
        probe = head.probe.expand(len(pixels), -1, -1)
        pooled = head.attention(probe, tokens, tokens, key_padding_mask=patches.log())[0]
        return (pooled + head.mlp(head.layernorm(pooled)))[:, 0]


class Block(nn.Module):
    """One transformer layer. `patches` counts the patches that each token stands for; None means one each."""

    def __init__(self, layer: Any, tokens_kept: int | None) -> None:
        super().__init__()
        attention = layer.self_attn
        self.attention_norm, self.feed_forward_norm = layer.layer_norm1, layer.layer_norm2
        self.query_key_value = nn.ModuleList([attention.q_proj, attention.k_proj, attention.v_proj])
        self.attend = Attend(attention.num_heads)
        self.attention_out = attention.out_proj
        self.tokens_kept = tokens_kept
        self.expand, self.contract = layer.mlp.fc1, layer.mlp.fc2

    def forward(self, tokens: Tensor, patches: Tensor | None) -> tuple[Tensor, Tensor | None]:
        normalised = self.attention_norm(tokens)
        queries, keys, values = (project(normalised) for project in self.query_key_value)
        tokens = tokens + self.attention_out(self.attend(queries, keys, values, patches))
        if self.tokens_kept:
            tokens, patches = merge_tokens(tokens, keys, patches, self.tokens_kept)
        neurons = functional.gelu(self.expand(self.feed_forward_norm(tokens)), approximate="tanh")
        return tokens + self.contract(neurons), patches


class Attend(nn.Module):
    """Attention in which a merged token weighs as much as its patches did apart."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, patches: Tensor | None) -> Tensor:
        queries, keys, values = (
            part.reshape(*part.shape[:2], self.heads, -1).transpose(1, 2) for part in (queries, keys, values)
        )
        bias = None if patches is None else patches.log()[:, None, None, :]
        return functional.scaled_dot_product_attention(queries, keys, values, bias).transpose(1, 2).flatten(2)


def merge_tokens(tokens: Tensor, keys: Tensor, patches: Tensor | None, kept: int) -> tuple[Tensor, Tensor]:
    """Reduce tokens (photos, count, width) to `kept`, each the mean of the patches that it stands for.

    The survivors are density peaks: the tokens that are least like any token in a denser neighbourhood.
    """
    directions = functional.normalize(keys, dim=-1)
    squares = tokens.square().sum(-1)
    distances = squares[:, :, None] + squares[:, None, :] - 2 * tokens @ tokens.transpose(1, 2)
    # By keys alone, ordinary patches would swallow the few long tokens in which the network sums up the picture.
    typical_distance = distances.mean(-1).topk(tokens.shape[1] // 2).values[:, -1, None, None]
    likeness = directions @ directions.transpose(1, 2) - distances / (2 * typical_distance + 1e-6)
    density = likeness.topk(5).values.mean(-1)
    redundancy = torch.where(density[:, None, :] > density[:, :, None], likeness, -1e4).amax(-1)
    survivors = redundancy.topk(kept, largest=False).indices
    nearest = likeness.gather(1, survivors[:, :, None].expand(-1, -1, tokens.shape[1])).argmax(1)
    shares = (nearest[:, None, :] == torch.arange(kept)[None, :, None]).float()
    if patches is not None:
        shares = shares * patches[:, None, :]
    merged_patches = shares.sum(-1).clamp(min=1e-3)  # of two equal survivors, one is left with nothing
    return (shares / merged_patches[:, :, None]) @ tokens, merged_patches
