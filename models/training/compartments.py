"""The physics-informed 3CC network. It never sees a solution: only the equations' residuals."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn

from winded.core.fatigue.model.compartments import FORCE_RATE, STEP_SECONDS

from .export import export

_FASTEST_RATE = 2.6  # 1/s: a shoulder's recovery at rest, at the largest build-up
_WIDTH = 32  # units in a layer; few, since a bake runs the network step after step


class CompartmentNetwork(nn.Module):
    """A network from M_A, M_F, the load, F, R and elapsed time to the change in M_A and M_F.

    The change is the elapsed time times learned flows, so the initial condition holds by
    construction, and the slow rates set the scale of the change in M_F.
    """

    def __init__(self) -> None:
        super().__init__()
        hidden = [layer for _ in range(3) for layer in (nn.Linear(_WIDTH, _WIDTH), nn.Tanh())]
        self.layers = nn.Sequential(nn.Linear(6, _WIDTH), nn.Tanh(), *hidden, nn.Linear(_WIDTH, 9))

    def forward(self, inputs: Tensor) -> Tensor:
        active, fatigued, load, fatigue, recovery, seconds = inputs.unbind(-1)
        target = torch.minimum(load, 1 - fatigued)
        seen = [
            active,
            fatigued,
            torch.tanh(20 * (1 - fatigued - load)),
            fatigue,
            recovery,
            seconds * FORCE_RATE,
        ]
        shares = torch.stack([active, target - active, fatigued], dim=-1)
        # Mean values over the elapsed time, as learned mixes of the shares at its start.
        learned = self.layers(torch.stack(seen, dim=-1)) * seconds[:, None] * FORCE_RATE
        mixes = torch.eye(3) + learned.reshape(-1, 3, 3) / 4
        mean_active, mean_shortfall, mean_fatigued = (mixes * shares[:, None]).sum(-1).unbind(-1)
        tiring = fatigue * mean_active
        rates = FORCE_RATE * mean_shortfall - tiring, tiring - recovery * mean_fatigued
        return torch.stack(rates, dim=-1) * seconds[:, None]


def train(steps: int, model: Path) -> None:
    """Minimise the residuals at random collocation points, and save the network as `model`."""
    torch.manual_seed(0)
    network = CompartmentNetwork()
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, total_steps=steps, pct_start=0.05
    )
    for step in range(1, steps + 1):
        loss = _residuals(network, _collocation_points(512)).abs().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % max(steps // 5, 1) == 0:
            print(f"{model.stem}: step {step} of {steps}, residual {loss.item():.2e}", flush=True)
    export(network, {"inputs": _collocation_points(2)}, model)


def _collocation_points(count: int) -> Tensor:
    """Draw random inputs, half of them with M_A already at its target."""
    fatigued, load, spare, settled, slow, rest, elapsed = torch.rand(7, count)
    load = (1.2 * load - 0.1).clamp(0, 1)
    target = torch.minimum(load, 1 - fatigued)
    active = torch.where(settled < 0.5, target, spare * (1 - fatigued))
    fatigue = _FASTEST_RATE * 10 ** (-3.3 * slow)
    recovery = (fatigue * 10 ** (1.6 * rest - 1.3)).clamp(max=_FASTEST_RATE)
    return torch.stack(
        [active, fatigued, load, fatigue, recovery, 1.1 * STEP_SECONDS * elapsed], dim=-1
    )


def _residuals(network: CompartmentNetwork, inputs: Tensor) -> Tensor:
    """Compute the residuals of both equations, each in units of its own rate."""
    inputs = inputs.requires_grad_()
    change = network(inputs)
    rates = [
        torch.autograd.grad(c.sum(), inputs, create_graph=True)[0][:, -1] for c in change.unbind(-1)
    ]
    active, fatigued = (inputs[:, :2] + change).unbind(-1)
    load, fatigue, recovery = inputs[:, 2:5].unbind(-1)
    control = FORCE_RATE * (torch.minimum(load, 1 - fatigued) - active)
    return torch.stack(
        [
            (rates[0] - control + fatigue * active) / FORCE_RATE,
            (rates[1] - fatigue * active + recovery * fatigued) / (fatigue + recovery),
        ]
    )
