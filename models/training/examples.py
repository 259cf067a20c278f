"""Training examples: varied bodies, motions and fatigue, answered by the exact chain."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from winded.core import kinematics, rotation
from winded.core.arrays import Array, norm
from winded.core.body.model import Body, Physique, build_body
from winded.core.body.motion import Motion
from winded.core.body.segments import FREE_AXES, INDEX, KINDS, PARENTS, SEGMENTS, TIRING
from winded.core.dynamics.forward import forward_dynamics
from winded.core.dynamics.impedance import bracing_for, bracing_in_extremes
from winded.core.dynamics.inverse import inverse_dynamics, static_torques
from winded.core.fatigue.model import features
from winded.core.fatigue.solve.kinetics import prepared
from winded.core.progress import finish
from winded.core.skeleton.roles import other_side

from .corpus import CorpusClip

Example = dict[str, Array]
"""`context`, `drive` and `target`, each `(frames, columns)`."""

_OTHER_SIDE = [INDEX[other_side(name)] for name in SEGMENTS]
_PIECE_SECONDS = 10  # each gets a body and a fatigue of its own
_SHORTEST_SECONDS = 3  # even at its fastest, a variant must fill a training window
_PAPER_SHARE = 0.2  # of the examples, which follow the paper's law; it is seldom used
_TOLERANCE = np.radians(0.5)  # well below the networks' own error


def examples(take: CorpusClip, variants: int, seed: int) -> list[tuple[Example, Example]]:
    """Make examples for the ID and the FD network. With no variants, just one at 0.4."""
    if not variants:
        motion = prepared(take.motion)
        return [_answered(take.body, motion, np.full((len(motion), len(TIRING)), 0.6))]
    random = np.random.default_rng(seed)
    take = replace(take, motion=_there_and_back(take.motion))
    pieces = max(round(take.motion.times[-1] / _PIECE_SECONDS), 1)
    answered = []
    for variant in range(variants):
        for frames in np.array_split(np.arange(len(take.motion)), pieces):
            body, motion = take.body, take.motion[frames]
            if variant % 2:
                body, motion = _mirrored(body, motion)
            motion = prepared(_restyled(motion, random))
            capacity, is_braced = _capacity(len(motion), random), random.random() > _PAPER_SHARE
            answered.append(
                _answered(_rebuilt(body, random), motion, capacity, is_braced=is_braced)
            )
    return answered


def _answered(
    body: Body, motion: Motion, capacity: Array, *, is_braced: bool = True
) -> tuple[Example, Example]:
    torques = inverse_dynamics(body, motion)
    unmet = (1 - capacity[..., None]) * (static_torques(body, motion) if is_braced else torques)
    bracing = bracing_for(body, motion)
    bracing = bracing if is_braced else bracing_in_extremes(body, bracing)
    solved, _ = finish(
        forward_dynamics(body, motion, torques, unmet, bracing, tolerance=_TOLERANCE)
    )
    deviation = solved[:, FREE_AXES].astype(np.float32)
    return (
        features.for_inverse(body, motion) | {"target": features.output_for(torques, body, motion)},
        features.for_forward(body, motion, unmet, bracing) | {"target": deviation},
    )


def _there_and_back(motion: Motion) -> Motion:
    """Lengthen a short motion by playing it to and fro, which is as valid to the dynamics."""
    lacking = max(round(_SHORTEST_SECONDS * motion.rate) - len(motion), 0)
    return motion[np.pad(np.arange(len(motion)), (0, lacking), "reflect")]


def _mirrored(body: Body, motion: Motion) -> tuple[Body, Motion]:
    rotations = motion.rotations[:, _OTHER_SIDE] * [1, 1, -1, -1]
    offsets = body.offsets[_OTHER_SIDE] * [-1, 1, 1]
    return replace(body, offsets=offsets), Motion(motion.rate, motion.root * [-1, 1, 1], rotations)


def _restyled(motion: Motion, random: np.random.Generator) -> Motion:
    """Change a motion's pace and posture: hand-keyed motion is livelier than mocap."""
    spread = {"upper_arm": 0.4, "hand": 0.3, "head": 0.15, "clavicle": 0.1}
    sizes = np.array([spread.get(kind, 0.07) * (kind != "forearm") for kind in KINDS])
    turns = random.normal(size=(len(KINDS), 3)) * sizes[:, None] * random.uniform()
    local = rotation.multiply(rotation.from_rotvec(turns), motion.local_rotations())
    pace = np.exp(random.uniform(-0.2, 0.55))
    return Motion(motion.rate * pace, motion.root, kinematics.world_rotations(PARENTS, local))


def _rebuilt(body: Body, random: np.random.Generator) -> Body:
    """Give a body another size, sex and proportions, now and then a cartoon's."""
    oddness = random.choice([0.07, 0.25], p=[0.7, 0.3])
    height = 1.75 * np.exp(random.normal() * oddness)
    stretch = {
        kind: np.exp(random.normal() * oddness) * height / body.physique.height for kind in KINDS
    }
    offsets = body.offsets * np.array([stretch[kind] for kind in KINDS])[:, None]
    head_reach = (
        float(norm(body.centres[INDEX["head"]])) * stretch["pelvis"] * random.uniform(0.6, 1.1)
    )
    return build_body(
        Physique(height, 75.0, str(random.choice(["male", "female"]))), offsets, head_reach
    )


def _capacity(frames: int, random: np.random.Generator) -> Array:
    """Draw an even or a ramping fatigue, with the same λ everywhere or one for each joint."""
    start = random.uniform(0.1, 0.9)
    fatigue = np.linspace(start, random.choice([start, random.uniform(0, 0.9)]), frames)
    lambdas = (
        random.uniform(-0.2, 1.6, len(TIRING)).clip(0, 1)
        if random.uniform() < 0.4
        else np.ones(len(TIRING))
    )
    return 1 - fatigue[:, None] * lambdas
