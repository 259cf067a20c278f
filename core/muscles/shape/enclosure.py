"""The inside of a character's skin, and keeping muscles within it in any pose.

The skin is measured once, at rest, as a field of depths. In a pose, a station is taken back to rest
by the weights of the skin round it, moved inward there, and skinned again. So a limb that presses
against the body never pushes the body's muscles, and no mesh is evaluated.

This runs at every frame of playback, so vectors are `(3, stations)` in single precision, which
NumPy gets through several times as fast.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...body.segments import INDEX, PARENTS
from ...libraries import loading
from ...skeleton.skeleton import Poses
from ..frames import affine
from .depths import DepthField
from .strands import Strands, blending

_REACH = 0.15  # metres: what is further out than this has no skin, as the legs of a bust have none
_LEAST_INSIDE = 0.4  # of the stations
_SOFTNESS = 0.002  # metres: stations ease up to their margin, and keep their order beneath it
_STEPS = 3  # down the field's slope
_NEIGHBOURS = 16  # of the skin's samples, whose weights a station takes
_LEAST_KIN = 0.4  # of such a sample's weights, on the station's own segments or the next ones
_SPREAD = 0.025  # metres over which it blends them
_FAINTEST = -40  # of an exponent: numbers near underflow are slow
_LEASH = 0.06  # metres that a station may slide from its home, round which its samples lie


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


class Anchors(NamedTuple):
    """Some stations' homes beneath the skin at rest, and the samples of it that lie round them."""

    homes: Array
    is_covered: Array
    nearest: Array
    """The samples, `(stations, samples)`."""
    offsets: Array
    """The ways from the homes to those in units of their spread, `(3, samples, stations)`."""
    exponents: Array
    """Those of the Gaussian that weighs the samples round each home."""
    usual: Any
    """The sparse matrix of those weights."""

    def weights_at(self, slid: Array) -> Any:
        """Weigh the samples round places that have `slid` from the homes, in the same units."""
        exponents = self.exponents + np.einsum("dkn,dn->kn", self.offsets, slid)
        return blending(self.nearest, _softmax(exponents), self.usual.shape[1])


class Confinement:
    """An enclosure, bound to the stations of `strands`, which are at `at_rest` in its rest pose."""

    def __init__(self, enclosure: Enclosure, strands: Strands, at_rest: Array) -> None:
        metres = strands.tracer.muscles.binding.metres
        self.enclosure, self._softness = enclosure, _SOFTNESS / metres
        self._spread, self._leash = _SPREAD / metres, _LEASH / metres
        self._homes = self._sunk(_columns(at_rest), np.zeros(1, "f4"))[0]
        self._nearest = _own_samples(enclosure, strands, self._homes.T)
        depths = enclosure.depths(at_rest)[0] * metres
        self._is_covered = depths > -_REACH
        self.is_body = np.mean(depths > 0) > _LEAST_INSIDE
        """Whether the meshes hold the muscles, and are not just hair, boots or the like."""

    def anchors(self, stations: Array) -> Anchors:
        """Lay out what `confine` needs of these stations, which may repeat."""
        homes, nearest = self._homes.take(stations, axis=1), self._nearest[stations].astype("i4")
        offsets = (_columns(self.enclosure.samples[nearest]) - homes[:, None]) / self._spread
        exponents = -_squares(offsets) / 2
        usual = blending(nearest, _softmax(exponents), len(self.enclosure.samples))
        return Anchors(homes, self._is_covered[stations], nearest, offsets, exponents, usual)

    def confine(
        self, anchors: Anchors, skinning: Array, margins: Array, centres: Array, spokes: Array
    ) -> tuple[Array, Array]:
        """Find the moves that bring points in one pose to `margins` beneath the skin.

        The points are `spokes` away from their stations' `centres`. Returns their depths too.
        """
        homes, margins = anchors.homes, margins.astype("f4")
        centres, spokes = _columns(centres), _columns(spokes)
        usual = _blended(anchors.usual, skinning)
        # Not the inverse: skinning squashes a bend, and undoing that would fling stations apart.
        back = usual[:, :3].swapaxes(0, 1)
        slid = _turned(back, centres - _turned(usual, homes) - usual[:, 3])
        slid /= np.sqrt(np.hypot(1, _squares(slid) / self._leash**2))
        start = homes + slid + _turned(back, spokes)
        places, depths = self._sunk(start, margins)
        moves = _turned(usual, places - start)
        # A station may have slid under skin of other weights. It follows that where it has to.
        there = _blended(anchors.weights_at((places - homes) / self._spread), skinning)
        slips = _turned(there, places) + there[:, 3] - centres - spokes - moves
        need = np.clip(1 - (depths - margins) / (np.sqrt(_squares(slips)) + self._softness), 0, 1)
        moves = (moves + need * slips) * anchors.is_covered
        return moves.T, np.where(anchors.is_covered, depths, np.inf)

    def _sunk(self, places: Array, margins: Array) -> tuple[Array, Array]:
        """Move places of the rest pose down to `margins`. Returns them, and their depths."""
        field = self.enclosure.depths
        depths, slopes = field.at_columns(places)
        spare = depths - margins
        goal = margins + (spare + np.sqrt(spare**2 + 4 * self._softness**2)) / 2
        for _ in range(_STEPS):
            # The slope levels out in the middle of a limb, so what is too thick for it stops there.
            # Strides grow up to twice as long on the way, to get there in few steps.
            strides = np.maximum(goal - depths, -field.voxel) * 2 / (1 + _squares(slopes))
            places = places + strides * slopes
            depths, slopes = field.at_columns(places)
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


def _softmax(exponents: Array) -> Array:
    """Turn exponents `(samples, stations)` into shares `(stations, samples)`."""
    shares = np.exp(np.maximum(exponents - exponents.max(axis=0), _FAINTEST))
    return (shares / shares.sum(axis=0)).T.copy()


def _blended(weights: Any, skinning: Array) -> Array:
    """Blend the samples' matrices into `(3, 4, stations)`."""
    return (weights @ skinning.reshape(-1, 12)).T.copy().reshape(3, 4, -1)


def _columns(vectors: Array) -> Array:
    return vectors.T.astype("f4", order="C")


def _squares(vectors: Array) -> Array:
    return (vectors * vectors).sum(axis=0)


def _turned(matrices: Array, vectors: Array) -> Array:
    return np.einsum("ijn,jn->in", matrices[:, :3], vectors)
