"""The BiLSTM that serves for both inverse and forward dynamics."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from .examples import Example
from .export import export

_WINDOW = 48  # frames, 1.6 s: longer than the springs remember
_BATCH = 24  # windows in a step; few, to train on a CPU
_LEARNING_RATE = 3e-3  # the peak of the one-cycle schedule


class GatedBiLstm(nn.Module):
    """A linear map of the drive, whose coefficients a BiLSTM sets frame by frame.

    Torque is linear in acceleration, and deviation nearly so in missing torque. This keeps that
    true beyond the training data, and makes the answer exactly zero where the drive is.
    """

    def __init__(self, data: Example, width: int, gates: int) -> None:
        super().__init__()
        context, drive, target = (
            torch.from_numpy(data[k][::16]) for k in ("context", "drive", "target")
        )
        self.register_buffer("context_mean", context.mean(0))
        self.register_buffer("context_scale", context.std(0).clamp(min=0.03))
        self.register_buffer("drive_scale", drive.square().mean(0).sqrt())
        self.register_buffer("target_scale", target.std())
        self.embed = nn.Sequential(
            nn.Linear(context.shape[1] + drive.shape[1], 2 * width), nn.SiLU()
        )
        self.lstm = nn.LSTM(2 * width, width, bidirectional=True)
        self.gate = nn.Sequential(
            nn.Linear(4 * width, 2 * width), nn.SiLU(), nn.Linear(2 * width, gates)
        )
        self.lift = nn.Linear(drive.shape[1], gates, bias=False)
        self.mix = nn.Linear(gates, target.shape[1], bias=False)
        self.direct = nn.Linear(drive.shape[1], target.shape[1], bias=False)

    def forward(self, context: Tensor, drive: Tensor) -> Tensor:
        """Predict the target. Inputs and output are `(frames, batch, columns)`."""
        context = (context - self.context_mean) / self.context_scale
        drive = drive / self.drive_scale
        seen = self.embed(torch.cat([context, 3 * torch.tanh(drive / 3)], dim=-1))
        gates = self.gate(torch.cat([seen, self.lstm(seen)[0]], dim=-1))
        return (self.direct(drive) + self.mix(gates * self.lift(drive))) * self.target_scale


def train(data: Example, validation: list[Example], width: int, steps: int, model: Path) -> None:
    """Fit on random windows of `data`. Each best validation score so far is saved as `model`."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = GatedBiLstm(data, width, gates=3 * width)
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, total_steps=steps, pct_start=0.05
    )
    # Each joint counts alike, however little it moves.
    spread = torch.from_numpy(data["target"][::16]).std(0)
    scale = 0.8 * spread + 0.2 * spread.mean()
    clip_of = data["clip"]
    starts = np.flatnonzero(clip_of[: -_WINDOW + 1] == clip_of[_WINDOW - 1 :])
    # Most mocap is calm. Lively windows, where the errors are, come up more often.
    change = np.cumsum(np.abs(np.diff(data["target"], axis=0)).mean(axis=1), dtype=float)
    liveliness = np.sqrt(change[starts + _WINDOW - 2] - change[starts])
    batches = random.choice(starts, (steps, _BATCH), p=liveliness / liveliness.sum())
    best = np.inf
    for step, batch in enumerate(batches, 1):
        rows = np.arange(_WINDOW)[:, None] + batch
        context, drive, target = (
            torch.from_numpy(data[k][rows]) for k in ("context", "drive", "target")
        )
        loss = nn.functional.huber_loss(network(context, drive) / scale, target / scale, delta=0.3)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        if step % max(steps // 15, 1) == 0:
            error = _rms_error(network, validation)
            print(f"{model.stem}: step {step} of {steps}, validation RMS {error:.4f}", flush=True)
            if error < best:
                best = error
                export(network, {"context": context[:, :1], "drive": drive[:, :1]}, model)


@torch.no_grad()
def _rms_error(network: GatedBiLstm, clips: list[Example]) -> float:
    errors = [
        network(*(torch.from_numpy(clip[k][:, None]) for k in ("context", "drive")))[:, 0].numpy()
        - clip["target"]
        for clip in clips
    ]
    return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))
