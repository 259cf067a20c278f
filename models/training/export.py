"""Export of PyTorch networks to ONNX."""

from __future__ import annotations

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from winded.core.files import replacing


def export(network: nn.Module, inputs: dict[str, Tensor], model: Path) -> None:
    """Save `network` as the ONNX file `model`, with the first axis of any length."""
    with warnings.catch_warnings(), replacing(model) as scratch:
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            str(scratch),
            input_names=list(inputs),
            output_names=["output"],
            dynamic_axes={name: {0: "rows"} for name in [*inputs, "output"]},
            opset_version=17,
            dynamo=False,
        )
