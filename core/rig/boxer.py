"""The demo character: a plain skeleton, and eight seconds of shadow boxing."""

from __future__ import annotations

import numpy as np

from .. import kinematics, rotation
from ..arrays import Array, X, Y, Z, norm
from ..ik import solve_limb
from ..signals import smoothstep
from .clip import Clip

_RATE, _SECONDS = 30.0, 8

# Parent, and place in metres in a T-pose. Limbs are given for the left side.
_TRUNK = {
    "pelvis": ("", (0, 0, 0.95)),
    "spine": ("pelvis", (0, 0, 1.06)),
    "chest": ("spine", (0, 0, 1.25)),
    "neck": ("chest", (0, 0, 1.47)),
    "head": ("neck", (0, 0, 1.56)),
}
_LIMBS = {
    "clavicle": ("chest", (0.03, 0, 1.43)),
    "upper_arm": ("clavicle", (0.19, 0, 1.43)),
    "forearm": ("upper_arm", (0.48, 0, 1.43)),
    "hand": ("forearm", (0.74, 0, 1.43)),
    "thigh": ("pelvis", (0.095, 0, 0.92)),
    "shin": ("thigh", (0.095, 0, 0.50)),
    "foot": ("shin", (0.095, 0, 0.08)),
    "toe": ("foot", (0.095, -0.13, 0.025)),
}
_TIPS = {"head": (0, 0, 0.19), "hand": (0.12, 0, 0), "toe": (0, -0.06, 0)}
_MIRROR = {"L": np.ones(3), "R": np.array([-1.0, 1.0, 1.0])}

_PUNCHES = {"L": (0.8, 2.0, 2.5, 4.4, 5.9, 6.9), "R": (3.0, 4.85, 6.35)}  # when each lands, in s
_GUARD = {"L": (0.11, -0.36, 1.43), "R": (-0.09, -0.25, 1.42)}
_TARGET = (0.0, -0.9, 1.47)
_FEET = {"L": ((0.12, -0.24, 0.08), -0.35), "R": ((-0.17, 0.22, 0.08), -0.9)}  # place and heading


def boxing_clip() -> Clip:
    joints = {name: (parent, np.array(place, float)) for name, (parent, place) in _TRUNK.items()}
    for side, mirror in _MIRROR.items():
        for part, (parent, place) in _LIMBS.items():
            joints[f"{part}.{side}"] = (
                parent if parent in _TRUNK else f"{parent}.{side}",
                mirror * place,
            )
    names = tuple(joints)
    parents = tuple(names.index(parent) if parent else -1 for parent, _ in joints.values())
    offsets = {
        name: place - (joints[parent][1] if parent else 0)
        for name, (parent, place) in joints.items()
    }
    tips = {
        name: _MIRROR.get(name[-1], 1) * np.array(_TIPS[part])
        for name in names
        if (part := name.partition(".")[0]) in _TIPS
    }
    root, world = _performance(offsets)
    local = kinematics.local_rotations(parents, np.stack([world[name] for name in names], axis=1))
    return Clip(
        names, parents, np.array(list(offsets.values())), tips, _RATE, local, {"pelvis": root}
    )


def _performance(offsets: dict[str, Array]) -> tuple[Array, dict[str, Array]]:
    """The pelvis's path, and every bone's rotation in the world."""
    time = np.arange(round(_SECONDS * _RATE) + 1) / _RATE
    thrown = {side: _punch(time[:, None] - hits).sum(axis=1) for side, hits in _PUNCHES.items()}
    bounce, weave = np.sin(2 * np.pi * 1.5 * time), np.sin(2 * np.pi * 0.375 * time)
    sway = np.column_stack([0.035 * weave, -0.05 * (thrown["L"] + thrown["R"]), 0.014 * bounce])
    root = sway + 0.875 * Z
    twist = 0.05 * weave - 0.3 * thrown["L"] + 1.0 * thrown["R"]
    lean = 0.02 * bounce + 0.08 * (thrown["L"] + thrown["R"])
    world = {
        "pelvis": _facing(-0.6 + 0.45 * twist, 0.05),
        "spine": _facing(-0.55 + 0.7 * twist, 0.13 + lean / 2),
        "chest": _facing(-0.45 + twist, 0.2 + lean),
        "neck": _facing(-0.25 + 0.5 * twist, 0.25),
        "head": _facing(-0.1 + 0.15 * twist, 0.12),
    }

    def reached(*chain: str) -> Array:
        pairs = zip(("pelvis", *chain), chain, strict=False)
        return root + sum(rotation.rotate(world[above], offsets[joint]) for above, joint in pairs)

    def reach(
        upper: str, lower: str, end: str, start: Array, goal: Array, pole: Array, rest_hinge: Array
    ) -> None:
        first, second = (float(norm(offsets[name])) for name in (lower, end))
        *directions, hinge = solve_limb(start, goal, first, second, pole)
        for bone, child, direction in zip((upper, lower), (lower, end), directions, strict=True):
            at_rest = rotation.from_axes(offsets[child], rest_hinge)
            world[bone] = rotation.multiply(
                rotation.from_axes(direction, hinge), rotation.inverse(at_rest)
            )

    for side, mirror in _MIRROR.items():
        clavicle, upper_arm, forearm, hand, thigh, shin, foot, toe = (
            f"{part}.{side}" for part in _LIMBS
        )
        out = thrown[side][:, None]
        world[clavicle] = rotation.multiply(
            world["chest"], _facing(-mirror[0] * (0.15 + 0.2 * thrown[side]), 0)
        )
        fist = (1 - out) * (sway + _GUARD[side]) + out * _TARGET
        elbow = mirror * X * (0.25 + 0.7 * out) - Z
        reach(
            upper_arm,
            forearm,
            hand,
            reached("spine", "chest", clavicle, upper_arm),
            fist,
            elbow,
            -mirror[0] * Z,
        )
        world[hand] = world[forearm]
        place, heading = _FEET[side]
        world[foot] = world[toe] = _facing(np.full(len(time), heading), 0)
        reach(
            thigh, shin, foot, reached(thigh), np.array(place), rotation.rotate(world[foot], -Y), X
        )
    return root, world


def _punch(since_landing: Array) -> Array:
    """From 0 in the guard to 1 on the target: fast out, slower back."""
    return smoothstep(1 + since_landing / 0.2) * smoothstep(1 - since_landing / 0.3)


def _facing(heading: Array, lean: Array | float) -> Array:
    return rotation.from_euler(np.column_stack(np.broadcast_arrays(heading, lean)), "ZX")
