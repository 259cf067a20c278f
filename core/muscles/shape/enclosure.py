"""The inside of a character's skin, and keeping muscles within it in any pose.

The skin is measured once, at rest, as a field of depths. In a pose, a station is taken back to rest
by the weights of the skin round it, moved inward there, and skinned again. So a limb that presses
against the body never pushes the body's muscles, and no mesh is evaluated.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from ...arrays import Array, cross, dot, norm
from ...libraries import loading
from ...skeleton.skeleton import Poses
from ..frames import affine, transform_points
from ..skin import sample_surface

_VOXEL = 0.01  # metres
_MOST_VOXELS = 3e6  # a larger body gets larger voxels
_SAMPLES = 400_000  # on the surface: enough for every voxel that it cuts to get some
_BORDER = 0.05  # metres round the skin, beyond which the field carries on as it is there
_CRUST = 0.5  # voxels: how far, on average, those that the surface cuts stand out of it
_SLOPE_BLUR = 1.5  # voxels
_REACH = 0.15  # metres: what is further out than this has no skin, as the legs of a bust have none
_LEAST_INSIDE = 0.4  # of the stations
_SOFTNESS = 0.002  # metres: stations ease up to their margin, and keep their order beneath it
_STEPS = 3  # down the field's slope
_NEIGHBOURS = 16  # of the skin's samples, whose weights a station takes
_SPREAD = 0.03  # metres over which it blends them
_FLATTEST = 0.05  # of its volume: skinning that squashes the skin more cannot be undone
_CORNERS = np.array(list(product((0, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class DepthField:
    """The depth beneath a surface, which is negative outside it, on a grid."""

    origin: Array
    voxel: float
    values: Array
    """The depth, and then its slope, `(x, y, z, 4)`."""

    @classmethod
    def of(cls, triangles: Array, metres: float) -> DepthField:
        """Measure triangles `(n, 3, 3)`, which may overlap, have holes and face either way."""
        with loading("SciPy"):
            from scipy import ndimage

        points = sample_surface(triangles, _SAMPLES)
        low, high = points.min(axis=0) - _BORDER / metres, points.max(axis=0) + _BORDER / metres
        voxel = max(_VOXEL / metres, float(np.cbrt(np.prod(high - low) / _MOST_VOXELS)))
        low, high = low - voxel, high + voxel
        crust = np.zeros(np.ceil((high - low) / voxel).astype(int) + 1, bool)
        crust[tuple(np.round((points - low) / voxel).astype(int).T)] = True
        # A hole lets a place see out in one of the six directions, and seldom in two.
        solid = crust | (sum(_walls(crust, axis) for axis in range(3)) >= 5)
        inner, outer = (ndimage.distance_transform_edt(side) for side in (solid, ~solid))
        depths = np.where(solid, inner - 0.5, 0.5 - outer).astype("f4") - _CRUST
        depths = ndimage.gaussian_filter(depths, 0.7, truncate=2)
        # Smoother slopes lead past the surface's creases, in which a station would jitter.
        slopes = np.gradient(ndimage.gaussian_filter(depths, _SLOPE_BLUR, truncate=2))
        return cls(low, voxel, np.stack([depths * voxel, *slopes], -1, dtype="f4"))

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """Interpolate the depths at `points`, and the directions in which they grow."""
        shape = np.array(self.values.shape[:3])
        wanted = (points - self.origin) / self.voxel
        within = np.clip(wanted, 0, shape - 1.001)
        cells, strides = within.astype(int), np.array([shape[1] * shape[2], shape[2], 1])
        rows = np.add.outer(_CORNERS @ strides, cells @ strides)
        found = self.values.reshape(-1, 4).take(rows, axis=0)
        for share in np.moveaxis((within - cells).astype("f4"), -1, 0):
            near, far = found.reshape(2, -1, *found.shape[1:])
            found = near + share[..., None] * (far - near)
        return found[0, ..., 0] - norm(wanted - within) * self.voxel, found[0, ..., 1:]


class Enclosure:
    """A character's skin at rest, in the space of its muscles.

    `rest` holds the bones that deform it. Each sample of it lies in a triangle with `corners`
    `(samples, 3, 3)`, and has `shares` `(samples, 3)` of their `weights` `(samples, 3, bones)`.
    """

    def __init__(
        self, depths: DepthField, rest: Poses, corners: Array, shares: Array, weights: Array
    ) -> None:
        self.depths, self.bones = depths, rest.bones
        self._from_rest = np.linalg.inv(affine(rest.heads, rest.rotations))
        self.samples = samples = np.einsum("nk,nkd->nd", shares, corners)
        weights = weights * shares[..., None]
        self._weights = weights.sum(axis=1, dtype="f4")
        # Only corners are skinned, so a large triangle cuts across the bend of its weights.
        chords = np.einsum("nkb,nkd->nbd", weights, corners - samples[:, None])
        self._chords = chords.reshape(len(samples), -1).astype("f4")

    def skinning(self, poses: Poses) -> Array:
        """Return each sample's matrix from rest to the poses, `(frames, samples, 3, 4)`."""
        poses = poses.only(self.bones)
        bones = (affine(poses.heads, poses.rotations) @ self._from_rest)[..., :3, :].astype("f4")
        matrices = (self._weights @ bones.reshape(len(poses), -1, 12)).reshape(len(poses), -1, 3, 4)
        matrices[..., 3] += self._chords @ bones[..., :3].swapaxes(-1, -2).reshape(
            len(poses), -1, 3
        )
        return matrices


class Confinement:
    """An enclosure, bound to stations that are at `at_rest` in its rest pose."""

    def __init__(self, enclosure: Enclosure, at_rest: Array, metres: float) -> None:
        with loading("SciPy"):
            from scipy.spatial import KDTree

        self.enclosure, self._softness = enclosure, _SOFTNESS / metres
        self._homes, self._spread = self._sunk(at_rest, np.zeros(1))[0], _SPREAD / metres
        self._nearest = KDTree(enclosure.samples).query(self._homes, _NEIGHBOURS)[1]
        self._offsets = (enclosure.samples[self._nearest] - self._homes[:, None]) / self._spread
        self._usual = self._shares(self._homes, slice(None))
        depths = enclosure.depths(at_rest)[0] * metres
        self._is_covered = depths > -_REACH
        self.is_body = np.mean(depths > 0) > _LEAST_INSIDE
        """Whether the meshes hold the muscles, and are not just hair, boots or the like."""

    def confine(
        self, points: Array, skinning: Array, margins: Array, which: Array | slice = slice(None)
    ) -> tuple[Array, Array]:
        """Move points by the stations `which` to `margins` beneath the skin, if they are not yet.

        Returns them, and their depths.
        """
        around = skinning.reshape(len(points), -1, 12).take(self._nearest[which], axis=1)
        usual = (self._usual[which] @ around).reshape(len(points), -1, 3, 4)
        start = _unskinned(points, usual)
        places, depths = self._sunk(start, margins)
        moved = points + np.einsum("...ij,...j->...i", usual[..., :3], places - start)
        # A station may have slid under skin of other weights. It follows that where it has to.
        there = (self._shares(places, which) @ around).reshape(usual.shape)
        slips = transform_points(there, places) - moved
        need = np.clip(1 - (depths - margins) / (norm(slips) + self._softness), 0, 1)
        moved += need[..., None] * slips
        is_covered = self._is_covered[which]
        return np.where(is_covered[:, None], moved, points), np.where(is_covered, depths, np.inf)

    def _shares(self, places: Array, which: Array | slice) -> Array:
        """Weigh the stations' samples by a Gaussian round `places`, `(..., stations, 1, n)`."""
        offsets, slid = self._offsets[which], (places - self._homes[which]) / self._spread
        exponents = (offsets @ slid[..., None])[..., 0] - dot(offsets, offsets) / 2
        shares = np.exp(exponents - exponents.max(axis=-1, keepdims=True), dtype="f4")
        return (shares / shares.sum(axis=-1, keepdims=True))[..., None, :]

    def _sunk(self, places: Array, margins: Array) -> tuple[Array, Array]:
        """Move places of the rest pose down to `margins`. Returns them, and their depths."""
        field = self.enclosure.depths
        depths, slopes = field(places)
        spare = depths - margins
        goal = margins + (spare + np.hypot(spare, 2 * self._softness)) / 2
        for _ in range(_STEPS):
            # The slope levels out in the middle of a limb, so what is too thick for it stops there.
            places = places + np.maximum(goal - depths, -field.voxel)[..., None] * slopes
            depths, slopes = field(places)
        return places, depths


def _unskinned(points: Array, skinning: Array) -> Array:
    turns, shifts = skinning[..., :3], skinning[..., 3]
    adjugates = cross(turns[..., [1, 2, 0], :], turns[..., [2, 0, 1], :])
    volumes = np.maximum(dot(turns[..., 0, :], adjugates[..., 0, :]), _FLATTEST)
    return np.einsum("...ji,...j->...i", adjugates, points - shifts) / volumes[..., None]


def _walls(crust: Array, axis: int) -> Array:
    """Count on how many of its two sides along `axis` each voxel has some of `crust`."""
    behind = np.logical_or.accumulate(crust, axis)
    ahead = np.flip(np.logical_or.accumulate(np.flip(crust, axis), axis), axis)
    return behind.astype("u1") + ahead
