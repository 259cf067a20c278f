"""The inside of a character's skin, and keeping muscles within it in any pose.

The skin is measured once, at rest, as a field of depths. In a pose, a station is taken back to rest
by the weights of the skin round it, moved inward there, and skinned again. So a limb that presses
against the body never pushes the body's muscles, and no mesh is evaluated.
"""

from __future__ import annotations

import numpy as np

from ...arrays import Array, cross, dot, norm
from ...body.segments import INDEX, PARENTS
from ...libraries import loading
from ...skeleton.skeleton import Poses
from ..frames import affine, transform_points
from .depths import DepthField
from .strands import Strands

_REACH = 0.15  # metres: what is further out than this has no skin, as the legs of a bust have none
_LEAST_INSIDE = 0.4  # of the stations
_SOFTNESS = 0.002  # metres: stations ease up to their margin, and keep their order beneath it
_STEPS = 3  # down the field's slope
_NEIGHBOURS = 16  # of the skin's samples, whose weights a station takes
_LEAST_KIN = 0.4  # of such a sample's weights, on the station's own segments or the next ones
_SPREAD = 0.03  # metres over which it blends them
_FLATTEST = 0.05  # of its volume: skinning that squashes the skin more cannot be undone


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
        self.weights = weights.sum(axis=1, dtype="f4")
        # Only corners are skinned, so a large triangle cuts across the bend of its weights.
        chords = np.einsum("nkb,nkd->nbd", weights, corners - samples[:, None])
        self._chords = chords.reshape(len(samples), -1).astype("f4")

    def skinning(self, poses: Poses) -> Array:
        """Return each sample's matrix from rest to the poses, `(frames, samples, 3, 4)`."""
        poses = poses.only(self.bones)
        bones = (affine(poses.heads, poses.rotations) @ self._from_rest)[..., :3, :].astype("f4")
        matrices = (self.weights @ bones.reshape(len(poses), -1, 12)).reshape(len(poses), -1, 3, 4)
        matrices[..., 3] += self._chords @ bones[..., :3].swapaxes(-1, -2).reshape(
            len(poses), -1, 3
        )
        return matrices


class Confinement:
    """An enclosure, bound to the stations of `strands`, which are at `at_rest` in its rest pose."""

    def __init__(self, enclosure: Enclosure, strands: Strands, at_rest: Array) -> None:
        metres = strands.tracer.muscles.binding.metres
        self.enclosure, self._softness = enclosure, _SOFTNESS / metres
        self._homes, self._spread = self._sunk(at_rest, np.zeros(1))[0], _SPREAD / metres
        self._nearest = _own_samples(enclosure, strands, self._homes)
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


def _own_samples(enclosure: Enclosure, strands: Strands, homes: Array) -> Array:
    """Find each station's nearest samples, among those of its body segments and the next ones.

    A stout body can have an arm nearer to its belly's muscles than the belly's own skin is.
    """
    with loading("SciPy"):
        from scipy.spatial import KDTree

    bones = strands.tracer.muscles.binding.bones
    of_bones = [
        INDEX[bones[name].segment if name in bones else "pelvis"] for name in enclosure.bones
    ]
    pairs = np.vectorize(INDEX.get)(strands.segments)
    nearest = np.empty((len(homes), _NEIGHBOURS), int)
    for pair in np.unique(pairs, axis=0):
        is_kin = np.isin(np.arange(len(PARENTS)), [*pair, *np.take(PARENTS, pair)])
        shares = enclosure.weights @ (is_kin | np.isin(PARENTS, pair))[of_bones]
        own = np.flatnonzero(shares >= min(_LEAST_KIN, np.sort(shares)[-_NEIGHBOURS]))
        stations = (pairs == pair).all(axis=1)
        nearest[stations] = own[
            KDTree(enclosure.samples[own]).query(homes[stations], _NEIGHBOURS)[1]
        ]
    return nearest


def _unskinned(points: Array, skinning: Array) -> Array:
    turns, shifts = skinning[..., :3], skinning[..., 3]
    adjugates = cross(turns[..., [1, 2, 0], :], turns[..., [2, 0, 1], :])
    volumes = np.maximum(dot(turns[..., 0, :], adjugates[..., 0, :]), _FLATTEST)
    return np.einsum("...ji,...j->...i", adjugates, points - shifts) / volumes[..., None]
