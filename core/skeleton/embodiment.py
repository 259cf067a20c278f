"""A figure as the body that tires."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, norm
from ..body.model import Body, Physique, build_body
from ..body.motion import Motion
from ..body.segments import INDEX, PARENTS, SEGMENTS
from .body_fit import SKULL_CENTRE
from .figure import Figure

_USUAL_HEIGHT = 1.75  # of a figure whose size is 1


@dataclass(frozen=True, eq=False)
class Embodiment:
    figure: Figure
    body: Body
    scale: float
    """The body's metres in one of the figure's."""
    bones: list[int]
    """For each segment, the bone whose rotation it has."""
    shares: Array
    """`(bones, segments)`: how much of each joint's turn a bone makes."""

    @classmethod
    def of(cls, figure: Figure, physique: Physique) -> Embodiment:
        chest, spine = figure.bone("chest"), figure.spine
        neck = figure.lineage(figure.bone("head"))[len(spine) + 1 :]
        middle = len(spine) // 2
        chains = {"spine": spine[:middle] or spine, "chest": spine[middle:], "head": neck}
        bones, joints = [], np.zeros((len(SEGMENTS), 3))
        shares = np.zeros((len(figure.names), len(SEGMENTS)))
        for segment, name in enumerate(SEGMENTS):
            chain = chains.get(name, [figure.roles[name]] if name in figure.roles else [])
            bones.append(chain[-1] if chain else chest)
            shoulders = figure.standing[figure.pair("upper_arm")].mean(axis=0)
            joints[segment] = figure.standing[chain[0]] if chain else shoulders
            shares[:, segment] = figure.carried[chain].mean(axis=0) if chain else 0
        joints[INDEX["pelvis"]] = 0
        shares[:, INDEX["pelvis"]] -= figure.carried[figure.pair("thigh")].sum(axis=0)
        scale = physique.height / (_USUAL_HEIGHT * figure.size)
        skull = figure.standing[neck[-1]] - joints[INDEX["head"]] if neck else np.zeros(3)
        reach = scale * float(norm(skull)) + SKULL_CENTRE * physique.height
        body = build_body(physique, scale * (joints - joints[list(PARENTS)]), reach)
        return cls(figure, body, scale, bones, shares)

    def motion(self, rate: float, root: Array, world: Array) -> Motion:
        """From the figure's root and its bones' rotations in the world."""
        return Motion(rate, self.scale * root, world[:, self.bones])
