"""Stand a model as the rig stands, and carry places on its bodies over to the rig."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ... import rotation
from ...arrays import Array, X, Y, Z, cross, norm
from ...body.segments import SIDES
from ...errors import WindedError, listing
from ...formats.opensim import AXES
from .. import parts
from ..frames import affine, transform_points
from ..model import Binding
from . import proportions
from .anatomy import TRUNK, parts_of
from .linkage import GROUND
from .reading import OpenSimModel

_BEND = 1.0  # radians: the bend at which a knee or an elbow shows its plane
_MOST_LEAN = 0.15  # radians: more is the rig's style, which the pelvis should not follow
_LEVELS = {"waist": 0.45, "ribs": 0.72}  # where each ends, from the hips to the shoulders


class StandingModel:
    """A model in its neutral pose, with the way from its bodies to a rig's stance."""

    def __init__(self, model: OpenSimModel, binding: Binding) -> None:
        self.linkage, self.binding = model.linkage, binding
        self.neutral = {
            name: float(np.clip(0.0, freedom.lower, freedom.upper))
            for name, freedom in self.linkage.coordinates.items()
        }
        self.parts = parts_of(self.linkage, self.linkage.pose(self.neutral))
        """The part that each body is."""
        if not self.parts:
            raise WindedError(
                f"No body of '{model.name}' ({listing(self.linkage.joints, 6)}) is known as part"
                " of a person; give them names such as pelvis, femur_r or humerus_l."
            )
        self.bodies = self._main_bodies()
        """The body that stands for each part."""
        for name in self.moving("clavicle", "scapula"):  # whose zero is not where they rest
            self.neutral[name] = self.linkage.coordinates[name].default
        root = self.bodies.get("pelvis") or self.bodies.get(TRUNK) or GROUND
        self._upright = np.eye(4)
        self._upright[:3] = AXES.T @ np.linalg.inv(self.linkage.pose(self.neutral)[root][0])[:3]
        for side in SIDES:
            self._turn_palm_in(side)
        self.frames = self.linkage.pose(self.neutral)
        self._joints = {part: self._centre(part, self.frames)[0] for part in self.bodies}
        self._lean_as_the_rig()
        self._hung = dict.fromkeys(parts.PARTS, self._upright)
        self.hinges: dict[str, str] = {}
        """The coordinate that bends each forearm or shin."""
        lengths: dict[str, float] = {}
        for side in SIDES:
            for chain in parts.CHAINS:
                lengths |= self._hang([f"{kind}.{side}" for kind in chain])
        for kind, carrier in proportions.RIDES_ON.items():
            self._hung |= {f"{kind}.{side}": self._hung[f"{carrier}.{side}"] for side in SIDES}
        self._size = proportions.size_of(lengths, binding, model.name)
        own = proportions.trunk_parts(self._joints, binding, self._size)
        own |= proportions.limb_parts(lengths, binding, self._size)
        self._own = replace(binding, parts=own)

    def moving(self, *kinds: str, side: str = "") -> list[str]:
        """Name the independent coordinates of the joints above bodies of these kinds."""
        return [
            name
            for body, joint in self.linkage.joints.items()
            if parts.kind_of(part := self.parts.get(body, "")) in kinds and part.endswith(side)
            for name in joint.coordinates
            if name not in self.linkage.couplings
        ]

    def part_at(self, body: str, place: Array) -> str:
        """Return the part that a place on a body belongs to. Places are in the neutral pose."""
        if self.parts[body] != TRUNK:
            return self.parts[body]
        hips, shoulders = (self._own.parts[name].origin[2] for name in ("pelvis", "chest"))
        height = transform_points(self._upright, place)[2] - hips
        return next((p for p, top in _LEVELS.items() if height < top * (shoulders - hips)), "chest")

    def on_rig(self, part: str, place: Array) -> Array:
        """Convert a place in the model's neutral pose to the rig's stance."""
        in_atlas = parts.to_atlas(self._own, part, transform_points(self._hung[part], place))
        return parts.from_atlas(self.binding, part, in_atlas)

    def girth(self, part: str) -> float:
        """Return the rig's units for each of the model's metres, across a part."""
        return parts.girth(self.binding, part) / self._size

    def turns(self, frames: Mapping[str, Array]) -> Array:
        """Return each part's rotation from the stance, `(poses, parts, 3, 3)`."""
        turns = np.tile(np.eye(3), (len(frames[GROUND]), len(parts.PARTS), 1, 1))
        for index, part in enumerate(parts.PARTS):
            others = [part.replace("hand", "radius"), TRUNK if part in parts.TRUNK else part]
            if body := next(filter(None, map(self.bodies.get, [part, *others])), None):
                turned = self._upright @ frames[body] @ np.linalg.inv(self.frames[body])
                turns[:, index] = turned[:, :3, :3] @ self._hung[part][:3, :3].T
        return turns

    def _main_bodies(self) -> dict[str, str]:
        """Choose for each part its first body, or the last of several that share a joint."""
        frames, found = self.linkage.pose(self.neutral), dict[str, str]()
        for body, part in self.parts.items():
            first = found.setdefault(part, body)
            gap = norm(self.linkage.centre(body, frames) - self.linkage.centre(first, frames))[0]
            if gap < 1e-3 and body != GROUND and self.linkage.joints[body].parent == first:
                found[part] = body
        return found

    def _centre(self, part: str, frames: Mapping[str, Array]) -> Array:
        return transform_points(self._upright, self.linkage.centre(self.bodies[part], frames))

    def _turn_palm_in(self, side: str) -> None:
        """Pronate until the wrist flexes about the forward axis, as it does in the stance."""
        flexions = [name for name in self.moving("hand", side=side) if "flex" in name.lower()]
        if not (flexions and (twists := self.moving("radius", side=side))):
            return
        values = np.linspace(*self.linkage.coordinates[twists[0]][1:], 37)
        straight, flexed = (
            self._upright @ self.linkage.pose(self.neutral | given)[self._last(f"hand.{side}")]
            for given in ({twists[0]: values}, {twists[0]: values, flexions[0]: 0.3})
        )
        turns = rotation.from_matrix((flexed @ np.linalg.inv(straight))[:, :3, :3])
        inward = rotation.to_rotvec(turns) @ Y * (1 if side == "L" else -1)
        self.neutral[twists[0]] = float(values[inward.argmax()])

    def _lean_as_the_rig(self) -> None:
        """Tilt the model until its shoulders lie over its hips as the rig's do."""
        hips, shoulders = (proportions.pair(self._joints, kind) for kind in ("thigh", "upper_arm"))
        if hips and shoulders:
            ways = shoulders[0] - hips[0], np.array(self.binding.joints["upper_arm.L"])
            own, wanted = (np.arctan2(-way[1], way[2]) for way in ways)
            tilt = rotation.from_rotvec(np.clip(wanted - own, -_MOST_LEAN, _MOST_LEAN) * X)
            self._upright = affine(np.zeros(3), tilt) @ self._upright
            self._joints = {part: rotation.rotate(tilt, at) for part, at in self._joints.items()}

    def _last(self, part: str) -> str:
        return [body for body, own in self.parts.items() if own == part][-1]

    def _hang(self, chain: list[str]) -> dict[str, float]:
        """Hang a limb straight down with its hinge across, and return its bones' lengths."""
        upper, lower, end = chain
        spans, lengths = {upper: -Z, lower: -Z}, {}
        for part, below in ((upper, lower), (lower, end)):
            if part in self._joints and below in self._joints:
                span = self._joints[below] - self._joints[part]
                if norm(span) > proportions.SHORTEST:
                    spans[part], lengths[part] = span, float(norm(span))
        across = self._hinge_axis(upper, lower, spans)
        for part, like in ((upper, upper), (lower, lower), (end, lower)):
            turn = rotation.inverse(rotation.from_axes(-spans[like], across))
            shift = -rotation.rotate(turn, self._joints.get(part, np.zeros(3)))
            self._hung[part] = affine(shift, turn) @ self._upright
        return lengths

    def _hinge_axis(self, upper: str, lower: str, spans: dict[str, Array]) -> Array:
        """Find the coordinate that bends a limb, and the normal of the plane that it bends in."""
        names = self.moving(parts.kind_of(lower), side=lower[-1])[:6]
        if not (names and upper in self.bodies):
            return X
        tries = np.kron(np.eye(len(names)), [_BEND, -_BEND])
        given = {name: self.neutral[name] + row for name, row in zip(names, tries, strict=True)}
        frames, body = self.linkage.pose(self.neutral | given), self.bodies[lower]
        turns = self._upright @ frames[body] @ np.linalg.inv(self._upright @ self.frames[body])
        normals = cross(spans[upper], turns[:, :3, :3] @ spans[lower])
        normals *= (1 if lower.startswith("shin") else -1) / norm(spans[upper]) / norm(spans[lower])
        best = int(normals[:, 0].argmax())
        if normals[best, 0] < 0.5:
            return X
        self.hinges[lower] = names[best // 2]
        return normals[best]
