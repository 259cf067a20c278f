"""Stand a model as the rig stands, and scale each of its parts to the rig's.

The model is given parts of its own, so that its points reach the rig through the atlas's
coordinates, as those of any other set do.
"""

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
from ..model import Binding, Part, vector
from .anatomy import TRUNK, parts_of
from .linkage import GROUND
from .reading import OpenSimModel

_CHAINS = (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))
_RIDES_ON = {"radius": "forearm", "shoulder": "upper_arm", "hip": "thigh", "kneecap": "thigh"}
_BEND = 1.0  # radians: the bend at which a knee or an elbow shows its plane
_LIKELY = 1.15  # what the model does not show is taken from the rig, within this of the usual
_SIZES = 0.2, 3.0  # of an adult's
_SHORTEST = 0.02  # metres: joints that are nearer than this measure nothing
_ACROMION = 0.03  # metres above the shoulder's centre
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
        self._hung = dict.fromkeys(parts.PARTS, self._upright)
        self.hinges: dict[str, str] = {}
        """The coordinate that bends each forearm or shin."""
        lengths: dict[str, float] = {}
        for side in SIDES:
            for chain in _CHAINS:
                lengths |= self._hang([f"{kind}.{side}" for kind in chain])
        self._size = self._measure_size(lengths, model.name)
        own = self._trunk_parts() | self._limb_parts(lengths)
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
        frames, found = self.linkage.pose(self.neutral), {}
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

    def _last(self, part: str) -> str:
        return [body for body, own in self.parts.items() if own == part][-1]

    def _hang(self, chain: list[str]) -> dict[str, float]:
        """Hang a limb straight down with its hinge across, and return its bones' lengths."""
        upper, lower, end = chain
        spans, lengths = {upper: -Z, lower: -Z}, {}
        for part, below in ((upper, lower), (lower, end)):
            if part in self._joints and below in self._joints:
                span = self._joints[below] - self._joints[part]
                if norm(span) > _SHORTEST:
                    spans[part], lengths[part] = span, float(norm(span))
        across = self._hinge_axes(upper, lower, spans)
        for part, like in ((upper, upper), (lower, lower), (end, lower)):
            turn = rotation.inverse(rotation.from_axes(-spans[like], across[like]))
            shift = -rotation.rotate(turn, self._joints.get(part, np.zeros(3)))
            self._hung[part] = affine(shift, turn) @ self._upright
        return lengths

    def _hinge_axes(self, upper: str, lower: str, spans: dict[str, Array]) -> dict[str, Array]:
        """Find the normal of the plane that a limb bends in, as each of its two bones has it."""
        names = self.moving(parts.kind_of(lower), side=lower[-1])[:6]
        if not (names and upper in self.bodies):
            return {upper: X, lower: X}
        tries = np.kron(np.eye(len(names)), [_BEND, -_BEND])
        given = {name: self.neutral[name] + row for name, row in zip(names, tries, strict=True)}
        frames, body = self.linkage.pose(self.neutral | given), self.bodies[lower]
        turns = self._upright @ frames[body] @ np.linalg.inv(self._upright @ self.frames[body])
        normals = cross(spans[upper], turns[:, :3, :3] @ spans[lower])
        normals *= (1 if lower.startswith("shin") else -1) / norm(spans[upper]) / norm(spans[lower])
        best = int(normals[:, 0].argmax())
        if normals[best, 0] < 0.5:
            return {upper: X, lower: X}
        self.hinges[lower] = names[best // 2]
        return {upper: normals[best], lower: normals[best] @ turns[best, :3, :3]}

    def _measure_size(self, lengths: dict[str, float], name: str) -> float:
        """Return the model's size against the atlas's. On a rig like it, girths are unchanged."""
        if not lengths:
            return 1.0
        usual = np.array([parts.LIMB_LENGTHS[parts.kind_of(part)] for part in lengths])
        size = sum(lengths.values()) / usual.sum()
        if not _SIZES[0] < size < _SIZES[1]:
            raise WindedError(
                f"The limbs of '{name}' are {size:.3g} times as long as a person's; give a human"
                " model, in metres."
            )
        on_rig = np.average([self.binding.parts[part].scale[2] for part in lengths], weights=usual)
        return size / self._likely(on_rig)

    def _likely(self, scale: float) -> float:
        """Return one of the rig's scales against its stature, kept to what a person might have."""
        return float(np.clip(scale / self.binding.parts["head"].scale[0], 1 / _LIKELY, _LIKELY))

    def _limb_parts(self, lengths: dict[str, float]) -> dict[str, Part]:
        found, size = {}, self._size
        for part in (f"{kind}.{side}" for kind in parts.LIMBS[2:] for side in SIDES):
            kind, origin, long = parts.kind_of(part), np.zeros(3), size
            carrier = part.replace(kind, _RIDES_ON.get(kind, kind))
            self._hung[part] = self._hung[carrier]
            if kind in parts.LONG:
                long *= self._likely(self.binding.parts[part].scale[2])
                if carrier in lengths:
                    long = lengths[carrier] / parts.LIMB_LENGTHS[parts.kind_of(carrier)]
            elif kind == "kneecap":
                origin = -Z * lengths.get(carrier, size * parts.LIMB_LENGTHS["thigh"])
            found[part] = Part("", vector(origin), (size, size, long), size)
        return found

    def _pair(self, kind: str) -> tuple[Array, float] | None:
        """Return the middle between a pair of joints, and half their distance. One may be gone."""
        found = np.array([self._joints[p] for s in SIDES if (p := f"{kind}.{s}") in self._joints])
        if not len(found):
            return None
        middle = found.mean(axis=0) * [len(found) - 1, 1, 1]
        half = abs(found[0, 0] - middle[0])
        return (middle, half) if half > _SHORTEST else None

    def _trunk_parts(self) -> dict[str, Part]:
        rig, size = self.binding.parts, self._size
        hips, shoulders = self._pair("thigh"), self._pair("upper_arm")
        tall = size * self._likely(rig["chest"].scale[2])
        if not shoulders and (blades := self._pair("scapula")):
            shoulders = blades[0] - _ACROMION * size * Z, blades[1]
        rise = parts.TRUNK_LENGTH * tall * Z
        if shoulders:
            top = shoulders[0]
        elif hips or "pelvis" in self._joints:
            top = (hips[0] if hips else self._joints["pelvis"] * [0, 1, 1]) + rise
        else:
            top = self._joints.get("neck", rise) * [0, 1, 1] - parts.NECK_BASE * tall * Z
        low = hips[0] if hips else top - rise
        tall = max((top - low)[2] / parts.TRUNK_LENGTH, size / 2)
        narrow = hips[1] / parts.HALF_HIPS if hips else size
        broad = size * self._likely(rig["chest"].inner)
        broad = shoulders[1] / parts.HALF_SHOULDERS if shoulders else broad
        scale, chest = (size, size, tall), vector(top)
        found = {
            "pelvis": Part("", vector(low), scale, narrow),
            "waist": Part(
                "", vector(low + (top - low) * [1, 0.36, 0]), scale, (narrow + broad) / 2
            ),
            "ribs": Part("", vector(low + (top - low) * [1, 0.62, 1]), scale, broad),
        }
        girdle = (f"{kind}.{side}" for kind in parts.LIMBS[:2] for side in SIDES)
        found |= dict.fromkeys(("chest", *girdle), Part("", chest, scale, broad))
        base = top + parts.NECK_BASE * tall * Z
        skull = self._joints.get("head", base + parts.NECK_LENGTH * size * Z)
        long = max((skull - base)[2] / parts.NECK_LENGTH, size / 2)
        origin = vector([*(base[:2] + skull[:2]) / 2, base[2]])
        found["neck"] = Part("", origin, (size, size, long), size)
        return found | {"head": Part("", vector(skull), (size, size, size), size)}
