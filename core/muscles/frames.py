"""How each part has moved from the stance, as 4×4 matrices that depend on the pose alone.

The trunk's parts, the hands and the feet move with their bones. The others are derived:

    upper arm, thigh    twisted to face the way that the limb bends
    forearm, shin       rid of any twist, which belongs to the wrist or the ankle
    radius              the forearm, twisted as far as the hand is
    kneecap             turned about the knee, lagging behind the shin
    scapula             the clavicle, turned upward about the shoulder as the arm rises
    shoulder, hip       the scapula or the pelvis, swung two fifths as far as the limb. Lines go
                        round these joints on them, as a limb can point along any cylinder's axis
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from .. import rotation
from ..arrays import Array, X, Z, skew, unit
from ..skeleton.body_fit import twist_to_bend
from ..skeleton.roles import both_sides
from ..skeleton.skeleton import Poses
from .model import Binding, Point
from .parts import PARTS, kind_of, sided

_KNEECAP_LAG = 0.3  # of the knee's angle
_SCAPULA_TURN = np.radians(45)  # with the arm overhead; 60 % of that with the arm level
_SCAPULA_AXES = np.array([[-1.0, -1.0, 0.0], [-1.0, 1.0, 0.0]])  # the tips slide out and forward
_Z_CROSS = skew(Z).T
_CAP_LAG = 1.6  # above 1, so that the swing is defined for every direction of the limb
_BENDS = np.array([-1.0, -1.0, 1.0, 1.0])  # elbows, then knees
_ALSO_FOLLOWS = {
    "scapula": ("chest", "upper_arm"),
    "shoulder": ("chest", "clavicle"),
    "hip": ("pelvis",),
    "radius": ("hand",),
    "kneecap": ("thigh",),
}


def _rows(*kinds: str) -> list[int]:
    return [PARTS.index(name) for kind in kinds for name in both_sides(kind)]


_UPPER, _LOWER = _rows("upper_arm", "thigh"), _rows("forearm", "shin")
_HAND, _RADIUS, _KNEECAP = _rows("hand"), _rows("radius"), _rows("kneecap")
_SCAPULA, _CAPS = _rows("scapula"), _rows("shoulder", "hip")
_CHEST = [PARTS.index("chest")]
_SOCKETS = [*_SCAPULA, *[PARTS.index("pelvis")] * 2]


class Frames:
    """One row for each part, then one for each of `bones`."""

    def __init__(self, binding: Binding, bones: Iterable[str], hold_scapula: bool = False) -> None:
        carriers = [binding.parts[name].bone for name in PARTS]
        self.binding, self.hold_scapula = binding, hold_scapula
        self.bones = tuple(dict.fromkeys([*carriers, *bones]))
        self._sources = [*map(self.bones.index, carriers), *range(len(self.bones))]
        standing = [binding.bone(name) for name in self.bones]
        heads, turns = [b.head for b in standing], [b.rotation for b in standing]
        self._from_stance = np.linalg.inv(affine(np.array(heads), np.array(turns)))

        def joints(*kinds: str) -> Array:
            return np.array([binding.joints[n] for kind in kinds for n in both_sides(kind)])

        self._balls = joints("upper_arm", "thigh")
        self._limb = _Pivot(self._balls, Z)
        self._wrist = _Pivot(joints("forearm"), Z)
        self._knee = _Pivot(joints("shin"), X)
        self._blade = _Pivot(joints("upper_arm"), _SCAPULA_AXES)

    def __len__(self) -> int:
        return len(self._sources)

    def row(self, point: Point) -> int:
        return PARTS.index(point.part) if point.part else self.bone_row(point.bone)

    def bone_row(self, bone: str) -> int:
        return len(PARTS) + self.bones.index(bone)

    def segments(self, point: Point) -> set[str]:
        """Those whose turning moves the point."""
        others = [sided(k, point.part[-1]) for k in _ALSO_FOLLOWS.get(kind_of(point.part), ())]
        bones = [point.bone, *(self.binding.parts[name].bone for name in others)]
        return {self.binding.bones[bone].segment for bone in bones}

    def of_bones(self, poses: Poses) -> Array:
        """`(frames, bones, 4, 4)`"""
        poses = poses if poses.bones == self.bones else poses.only(self.bones)
        return affine(poses.heads, poses.rotations) @ self._from_stance

    def derived(self, of_bones: Array) -> Array:
        """`(frames, rows, 4, 4)`"""
        moved = of_bones[:, self._sources]
        upper, lower = moved[:, _UPPER], moved[:, _LOWER]
        bent = _seen_from(upper, lower)
        upper = upper @ self._limb(
            twist_to_bend(-_BENDS * bent[..., 1, 2], _BENDS * bent[..., 0, 2])
        )
        bent = _seen_from(upper, lower)
        lower = lower @ self._limb(np.arctan2(bent[..., 0, 1], bent[..., 0, 0]))
        moved[:, _UPPER], moved[:, _LOWER] = upper, lower

        (xx, xy), (yx, yy) = _seen_from(lower[:, :2], moved[:, _HAND]).T[:2, :2].swapaxes(0, 1)
        moved[:, _RADIUS] = lower[:, :2] @ self._wrist(np.arctan2(yx - xy, xx + yy).T)
        # Counted from a right angle, so that the jump of a full turn lies where no knee goes.
        knee = np.pi / 2 - np.arctan2(bent[:, 2:, 2, 2], -bent[:, 2:, 1, 2])
        moved[:, _KNEECAP] = lower[:, 2:] @ self._knee(-_KNEECAP_LAG * knee)
        if not self.hold_scapula:
            moved[:, _SCAPULA] = self._upward(moved[:, _CHEST], moved[:, _SCAPULA], upper[:, :2])
        moved[:, _CAPS] = self._halfway(moved[:, _SOCKETS], upper)
        return moved

    def _upward(self, chest: Array, clavicles: Array, arms: Array) -> Array:
        raised = (1 - _seen_from(chest, arms)[..., 2, 2]) / 2
        # A clavicle that the animator has lifted has made some of the turn already.
        lifted = _seen_from(chest, clavicles)[..., 2, 0] * [1.0, -1.0]
        return clavicles @ self._blade((_SCAPULA_TURN - lifted) * raised * (1.4 - 0.4 * raised))

    def _halfway(self, sockets: Array, limbs: Array) -> Array:
        halfway = unit(_seen_from(sockets, limbs)[..., 2] + _CAP_LAG * Z)
        swing = skew(halfway @ _Z_CROSS)
        turn = np.eye(3) + swing + swing @ swing / (1 + halfway[..., 2, None, None])
        return sockets @ about(self._balls, turn)


class _Pivot:
    """Turns about fixed lines, by Rodrigues' formula with its constant terms worked out once."""

    def __init__(self, places: Array, axes: Array) -> None:
        turn = skew(np.broadcast_to(unit(axes), places.shape))
        self._sine = about(places, np.eye(3) + turn) - np.eye(4)
        self._versine = about(places, np.eye(3) + turn @ turn) - np.eye(4)

    def __call__(self, angles: Array) -> Array:
        angles = angles[..., None, None]
        return np.eye(4) + np.sin(angles) * self._sine + (1 - np.cos(angles)) * self._versine


def affine(places: Array, rotations: Array) -> Array:
    return _joined(rotation.to_matrix(rotations), places)


def about(places: Array, turns: Array) -> Array:
    """The 4×4 matrices of 3×3 `turns` that leave `places` where they are."""
    return _joined(turns, places - (turns @ places[..., None])[..., 0])


def applied(matrices: Array, places: Array) -> Array:
    return (matrices[..., :3, :3] @ places[..., None])[..., 0] + matrices[..., :3, 3]


def _joined(turns: Array, shifts: Array) -> Array:
    matrices = np.zeros((*turns.shape[:-2], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = turns, shifts, 1.0
    return matrices


def _seen_from(base: Array, other: Array) -> Array:
    return base[..., :3, :3].swapaxes(-1, -2) @ other[..., :3, :3]
