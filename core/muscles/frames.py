"""Compute each part's transform from the stance, as 4×4 matrices that depend on the pose alone.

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

from collections.abc import Iterable, Sequence

import numpy as np

from .. import rotation
from ..arrays import Array, X, Z, dot, skew, unit
from ..body.segments import KINDS, SEGMENTS
from ..errors import WindedError, listing
from ..skeleton.hinges import twist_to_bend
from ..skeleton.roles import both_sides
from ..skeleton.skeleton import Poses
from .model import Binding, PathPoint, Slide
from .parts import PARTS, kind_of, sided
from .postures import COORDINATES

_KNEECAP_LAG = 0.3  # of the knee's angle: the kneecap slides, and turns less than the shin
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
# The parts between which a segment's angles are read, where they drive a moving point.
_READ_BETWEEN = {
    "spine": ("pelvis", "chest"),
    "chest": ("waist", "chest"),
    "head": ("chest", "head"),
    "clavicle": ("chest", "clavicle"),
    "upper_arm": ("chest", "upper_arm"),
    "forearm": ("upper_arm", "forearm"),
    "hand": ("forearm", "hand"),
    "thigh": ("pelvis", "thigh"),
    "shin": ("thigh", "shin"),
    "foot": ("shin", "foot"),
}


def _rows(*kinds: str) -> list[int]:
    return [PARTS.index(name) for kind in kinds for name in both_sides(kind)]


_UPPER, _LOWER = _rows("upper_arm", "thigh"), _rows("forearm", "shin")
_HAND, _RADIUS, _KNEECAP = _rows("hand"), _rows("radius"), _rows("kneecap")
_SCAPULA, _CAPS = _rows("scapula"), _rows("shoulder", "hip")
_CHEST = [PARTS.index("chest")]
_SOCKETS = [*_SCAPULA, *[PARTS.index("pelvis")] * 2]


class PartFrames:
    """The moving coordinate frames that points follow: a row for each part, then for each bone."""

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

    def row(self, point: PathPoint) -> int:
        """Return the row that a point follows."""
        return PARTS.index(point.part) if point.part else self.bone_row(point.bone)

    def bone_row(self, bone: str) -> int:
        return len(PARTS) + self.bones.index(bone)

    def segments(self, point: PathPoint) -> set[str]:
        """Return the body segments whose rotation moves the point."""
        others = [sided(k, point.part[-1]) for k in _ALSO_FOLLOWS.get(kind_of(point.part), ())]
        others += angle_parts(point.slide.angle) if point.slide else ()
        bones = [point.bone, *(self.binding.parts[name].bone for name in others)]
        return {self.binding.bones[bone].segment for bone in bones}

    def at(self, poses: Poses) -> Array:
        """Return every row's transform in the poses, `(frames, rows, 4, 4)`."""
        return self.derive(self.of_bones(poses))

    def of_bones(self, poses: Poses) -> Array:
        """Return the bones' transforms from the stance, `(frames, bones, 4, 4)`."""
        if lost := set(self.bones) - set(poses.bones):
            raise WindedError(
                f"The muscles hang on bones that the rig lacks ({listing(sorted(lost))}); restore"
                " their names, or add the muscles again."
            )
        poses = poses if poses.bones == self.bones else poses.only(self.bones)
        return affine(poses.heads, poses.rotations) @ self._from_stance

    def derive(self, of_bones: Array) -> Array:
        """Derive every row's transform, `(frames, rows, 4, 4)`, from the bones'."""
        moved = of_bones[:, self._sources]
        upper, lower = moved[:, _UPPER], moved[:, _LOWER]
        bent = _relative(upper, lower)
        twist = twist_to_bend(-_BENDS * bent[..., 1, 2], _BENDS * bent[..., 0, 2])
        upper = upper @ self._limb(twist)
        bent = _relative(upper, lower)
        lower = lower @ self._limb(np.arctan2(bent[..., 0, 1], bent[..., 0, 0]))
        moved[:, _UPPER], moved[:, _LOWER] = upper, lower

        (xx, xy), (yx, yy) = _relative(lower[:, :2], moved[:, _HAND]).T[:2, :2].swapaxes(0, 1)
        moved[:, _RADIUS] = lower[:, :2] @ self._wrist(np.arctan2(yx - xy, xx + yy).T)
        # Counted from a right angle, so that the jump of a full turn lies where no knee goes.
        knee = np.pi / 2 - np.arctan2(bent[:, 2:, 2, 2], -bent[:, 2:, 1, 2])
        moved[:, _KNEECAP] = lower[:, 2:] @ self._knee(-_KNEECAP_LAG * knee)
        if not self.hold_scapula:
            chest, clavicles = moved[:, _CHEST], moved[:, _SCAPULA]
            moved[:, _SCAPULA] = self._raise_scapulae(chest, clavicles, upper[:, :2])
        moved[:, _CAPS] = self._swing_caps(moved[:, _SOCKETS], upper)
        return moved

    def _raise_scapulae(self, chest: Array, clavicles: Array, arms: Array) -> Array:
        """Rotate the scapulae upward as the arms rise."""
        raised = (1 - _relative(chest, arms)[..., 2, 2]) / 2
        # A clavicle that the animator has lifted has made some of the turn already.
        lifted = _relative(chest, clavicles)[..., 2, 0] * [1.0, -1.0]
        return clavicles @ self._blade((_SCAPULA_TURN - lifted) * raised * (1.4 - 0.4 * raised))

    def _swing_caps(self, sockets: Array, limbs: Array) -> Array:
        """Swing the shoulder and hip caps part of the way with their limbs."""
        halfway = unit(_relative(sockets, limbs)[..., 2] + _CAP_LAG * Z)
        swing = skew(halfway @ _Z_CROSS)
        turn = np.eye(3) + swing + swing @ swing / (1 + halfway[..., 2, None, None])
        return sockets @ _rotation_about(self._balls, turn)


class SlideTable:
    """Several points' slides, indexed so that all are looked up at once."""

    def __init__(self, slides: Sequence[Slide]) -> None:
        self._angles = tuple(dict.fromkeys(slide.angle for slide in slides))
        self._drivers = [self._angles.index(slide.angle) for slide in slides]
        self._first, self._last = np.array([(slide.first, slide.last) for slide in slides]).T
        self._steps = np.array([len(slide.shifts) - 1 for slide in slides])
        self._starts = np.cumsum(self._steps + 1) - self._steps - 1
        self._shifts = np.concatenate([slide.shifts for slide in slides])

    def shifts(self, moved: Array) -> Array:
        """Return the shifts in the stance, `(frames, slides, 3)`, from `PartFrames.at`."""
        angles = joint_angles(moved, self._angles)[:, self._drivers]
        shares = np.nan_to_num((angles - self._first) / (self._last - self._first))
        places = np.clip(shares, 0, 1) * self._steps
        below = np.minimum(places.astype(int), self._steps - 1)
        before, after = (self._shifts[self._starts + below + step] for step in (0, 1))
        return before + (places - below)[..., None] * (after - before)


def angle_parts(angle: str) -> list[str]:
    """Name the two parts between which a joint angle is read."""
    segment = COORDINATES[angle].segment
    return [sided(kind, SEGMENTS[segment][-1]) for kind in _READ_BETWEEN[KINDS[segment]]]


def joint_angles(moved: Array, angles: Sequence[str]) -> Array:
    """Read joint angles, `(frames, angles)`, from the parts' matrices."""
    above, below = np.array([[*map(PARTS.index, angle_parts(name))] for name in angles]).T
    turns = rotation.from_matrix(_relative(moved[:, above], moved[:, below]))
    axes = np.array([COORDINATES[name].axis for name in angles])
    return dot(rotation.to_swing_twist(turns), axes)


class _Pivot:
    """Rotations about fixed lines, by Rodrigues' formula with its constant terms precomputed."""

    def __init__(self, points: Array, axes: Array) -> None:
        turn = skew(np.broadcast_to(unit(axes), points.shape))
        self._sine = _rotation_about(points, np.eye(3) + turn) - np.eye(4)
        self._versine = _rotation_about(points, np.eye(3) + turn @ turn) - np.eye(4)

    def __call__(self, angles: Array) -> Array:
        angles = angles[..., None, None]
        return np.eye(4) + np.sin(angles) * self._sine + (1 - np.cos(angles)) * self._versine


def affine(points: Array, rotations: Array) -> Array:
    """Build 4×4 matrices from positions and quaternions."""
    return _compose(rotation.to_matrix(rotations), points)


def _rotation_about(points: Array, turns: Array) -> Array:
    """Build the 4×4 matrices of 3×3 rotations about the pivots `points`."""
    return _compose(turns, points - (turns @ points[..., None])[..., 0])


def transform_points(matrices: Array, points: Array) -> Array:
    """Transform points by 4×4 matrices."""
    return (matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3]


def _compose(turns: Array, shifts: Array) -> Array:
    matrices = np.zeros((*turns.shape[:-2], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = turns, shifts, 1.0
    return matrices


def _relative(base: Array, other: Array) -> Array:
    return base[..., :3, :3].swapaxes(-1, -2) @ other[..., :3, :3]
