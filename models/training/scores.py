"""How close the networks come to the exact chain."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from winded.core import rotation
from winded.core.arrays import Array
from winded.core.body.segments import FREE_AXES, SEGMENTS, TIRING
from winded.core.dynamics.inverse import inverse_dynamics
from winded.core.fatigue.model import compartments, strength
from winded.core.fatigue.model.networks import MODELS, Networks
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.analysis import analyse
from winded.core.fatigue.solve.kinetics import RATE, Kinetics, prepared
from winded.core.fatigue.solve.sagging import sag_of
from winded.core.progress import finish

from . import corpus
from .corpus import CorpusClip


def inverse_r2(networks: Networks, takes: Iterable[CorpusClip]) -> Array:
    """Score each joint's R² over its free axes, with all frames pooled."""
    exact, estimated = [], []
    for take in takes:
        motion = prepared(take.motion)
        exact.append(inverse_dynamics(take.body, motion) * FREE_AXES)
        estimated.append(finish(networks.inverse_dynamics(take.body, motion)) * FREE_AXES)
    truth = np.concatenate(exact)
    error = np.mean((np.concatenate(estimated) - truth) ** 2, axis=0)
    return 1 - error.sum(axis=1) / truth.var(axis=0).sum(axis=1)


def compartment_error(networks: Networks, takes: Iterable[CorpusClip]) -> float:
    """Find the largest gap in M_F over ten minutes, at several strengths and build-ups."""
    efforts = [
        strength.effort(inverse_dynamics(t.body, prepared(t.motion)), t.body.physique, 1.0)
        for t in takes
    ]
    effort = np.resize(np.concatenate(efforts), (round(600 * RATE), len(TIRING)))
    gaps = []
    for weakness, build_up in ((1, 1), (3, 1), (10, 1), (3, 10), (3, 100)):
        exact, estimated = (
            finish(
                compartments.shares(
                    weakness * effort, RATE, np.zeros(len(effort)), 0, build_up, step
                )
            )[1]
            for step in (_finely, networks.advance)
        )
        gaps.append(np.abs(estimated - exact).max())
    return float(max(gaps))


def _finely(active: Array, fatigued: Array, *steady: Any) -> tuple[Array, Array]:
    """Take ten short steps, so that the integrator's own error does not count."""
    load, fatigue, recovery, seconds = steady
    for _ in range(10):
        active, fatigued = compartments.advance(
            active, fatigued, load, fatigue, recovery, seconds / 10
        )
    return active, fatigued


def deviation_errors(networks: Networks, takes: Iterable[CorpusClip]) -> dict[str, list[Array]]:
    """Measure each joint's degrees from `exact`, by quality and take, at a fatigue of 0.4."""
    errors: dict[str, list[Array]] = {"draft": [], "standard": []}
    for take in takes:
        kinetics = Kinetics(take.body, take.motion, take.soles)
        exact = _turns(kinetics, "exact", networks)
        for quality, by_take in errors.items():
            gap = rotation.relative(exact, _turns(kinetics, quality, networks))
            step = max(round(take.motion.rate / RATE), 1)
            by_take.append(np.degrees(rotation.angle(gap[::step])))
    return errors


def _turns(kinetics: Kinetics, quality: str, networks: Networks) -> Array:
    settings = Settings(0.4, quality=quality)
    sag, _ = finish(sag_of(finish(analyse(kinetics, settings, networks=networks)), settings))
    return rotation.from_rotvec(sag.turns[:, TIRING])


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def report(mocap: Path, folder: Path = MODELS) -> None:
    """Print the scores on the test subjects, and then on the game character that was held out."""
    _report("Test subjects", Networks(folder), list(corpus.takes(mocap, "test")))
    _report("Knight", Networks(folder), corpus.game_takes(mocap.parent / "rigs", "test"))


def _report(title: str, networks: Networks, takes: list[CorpusClip]) -> None:
    minutes = sum(take.motion.times[-1] for take in takes) / 60
    print(f"{title}: {len(takes)} clips, {minutes:.1f} minutes")
    r2 = inverse_r2(networks, takes)
    by_joint = ", ".join(f"{SEGMENTS[s]} {value:.3f}" for s, value in zip(TIRING, r2, strict=True))
    print(f"ID R²: mean {r2.mean():.3f}; {by_joint}")
    print(f"3CC: at most {100 * compartment_error(networks, takes):.2f} points off over 10 minutes")
    for quality, by_take in deviation_errors(networks, takes).items():
        each = [rms(errors) for errors in by_take]
        print(
            f"{quality}: {rms(np.concatenate(by_take)):.2f}° RMS from exact;"
            f" median clip {np.median(each):.2f}°, worst {max(each):.2f}°"
        )


if __name__ == "__main__":
    report(Path(sys.argv[1]))
