"""The three ONNX networks, run by onnxruntime."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...body.model import Body
from ...body.motion import Motion
from ...body.segments import FREE_AXES
from ...libraries import LibraryError, loading
from ...progress import Job
from . import features, runtime

MODELS = Path(__file__).parents[3] / "models"

_BLOCK_FRAMES = 2048  # bounds the memory
_OVERLAP_FRAMES = 96  # longer than the networks and the springs remember


class Networks:
    """The three networks. Raises `LibraryError` if onnxruntime or a model would not load."""

    def __init__(self, folder: Path = MODELS) -> None:
        self._inverse, self._compartments, self._forward = (
            _session(folder / f"{name}.onnx") for name in ("inverse", "compartments", "forward")
        )

    def inverse_dynamics(self, body: Body, motion: Motion) -> Job[Array]:
        def estimate(frames: slice) -> Array:
            output = _run(self._inverse, features.for_inverse(body, motion[frames]))
            return features.torques_from(output, body, motion[frames])

        return _in_blocks(estimate, len(motion))

    def advance(
        self,
        active: Array,
        fatigued: Array,
        load: Array,
        fatigue: Array,
        recovery: Array,
        seconds: float,
    ) -> tuple[Array, Array]:
        inputs = np.array(
            [active, fatigued, load, fatigue, recovery, np.full(len(load), seconds)], "f4"
        )
        # The network gives the change, which single precision can hold where it could not the sum.
        change = self._compartments.run(None, {"inputs": inputs.T})[0]
        return active + change[:, 0], np.clip(fatigued + change[:, 1], 0.0, 1.0)

    def forward_dynamics(
        self, body: Body, motion: Motion, unmet: Array, bracing: Array
    ) -> Job[Array]:
        def estimate(frames: slice) -> Array:
            inputs = features.for_forward(body, motion[frames], unmet[frames], bracing[frames])
            deviation = np.zeros_like(unmet[frames])
            deviation[:, FREE_AXES] = _run(self._forward, inputs)
            return deviation

        return _in_blocks(estimate, len(motion))


@cache
def shipped_networks() -> Networks:
    return Networks()


def _session(model: Path) -> Any:
    # This must be set before the import: by the time of the API call, a report may be on its way.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with loading("onnxruntime"):
        if clash := runtime.clash():
            raise LibraryError(clash)
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more gain nothing at this size, and starve other workers
        return onnxruntime.InferenceSession(model.read_bytes(), options, ["CPUExecutionProvider"])


def _run(session: Any, inputs: dict[str, Array]) -> Array:
    """Run one sequence, as a batch of one."""
    return session.run(None, {name: table[:, None] for name, table in inputs.items()})[0][:, 0]


def _in_blocks(estimate: Callable[[slice], Array], frames: int) -> Job[Array]:
    result = np.empty((frames, *FREE_AXES.shape))
    for start in range(0, frames, _BLOCK_FRAMES):
        first, stop = max(start - _OVERLAP_FRAMES, 0), min(start + _BLOCK_FRAMES, frames)
        result[start:stop] = estimate(slice(first, stop + _OVERLAP_FRAMES))[
            start - first : stop - first
        ]
        yield stop / frames
    return result
