"""Give the parts of a bound rig the girth of its meshes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import TINY, Array, cross, dot, norm
from ..body.segments import SIDES
from ..skeleton.roles import both_sides
from ..skeleton.skeleton import Skeleton
from . import parts
from .model import Binding, Part, vector

_POINTS = 20_000  # sampled on the meshes, so that the cost does not grow with their detail
_LEAST_POINTS = 8  # fewer do not measure a part
_THINNEST = 0.55  # of an average person's girth: thinner would press the lines onto the bones
_THICKEST = 1.6  # likewise: anything thicker is more likely clothing or armour
_ARM = ("shoulder", "upper_arm", "forearm", "radius", "hand")
_LEG = ("hip", "thigh", "kneecap", "shin", "foot")
# Where each part of the trunk is measured: the height, and there the skin's front and back.
_SLICES = {
    "pelvis": (0.03, 0.085, -0.115),
    "waist": (0.19, 0.105, -0.090),
    "ribs": (-0.18, 0.115, -0.105),
    "chest": (-0.06, 0.100, -0.105),
}
_SLICE_HEIGHT = 0.12  # metres: about the spacing of the slices


def sample_surface(triangles: Array, count: int = _POINTS) -> Array:
    """Sample points on triangles `(n, 3, 3)` evenly by area, as vertices crowd round joints."""
    chosen, weights = spread_over(triangles, count)
    return np.einsum("nk,nkd->nd", weights, triangles[chosen])


def spread_over(triangles: Array, count: int) -> tuple[Array, Array]:
    """Choose the triangles of `sample_surface`, and each sample's weights of their corners."""
    first, second, third = triangles.transpose(1, 0, 2)
    areas = np.nan_to_num(norm(cross(second - first, third - first)), posinf=0).cumsum()
    chosen = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])
    return chosen, np.random.default_rng(0).dirichlet(np.ones(3), count)


def fit_girth(binding: Binding, skeleton: Skeleton, skin: Array) -> Binding:
    """Scale the girth of the limbs and the depth of the trunk to the skin.

    `skin` holds points in the skeleton's rest pose. A part that has too few stays as it is.
    """
    skin = np.asarray(skin, float).reshape(-1, 3)
    skin = skin[np.isfinite(skin).all(axis=1)]
    size = parts.girth(binding, "pelvis")
    limbs = {f"{kind}.{side}": r for kind, r in parts.LIMB_RADII.items() for side in SIDES}
    places = {name: parts.from_rest(binding, skeleton, name, skin) for name in (*limbs, *_SLICES)}
    gaps = {name: _gap(places[name], _length(binding, name)) / limbs[name] for name in limbs}
    trunk_length = -parts.TRUNK_LENGTH * binding.parts["waist"].scale[2]
    gaps["trunk"] = _gap(places["waist"], trunk_length) / parts.TRUNK_RADIUS
    owners = np.array(list(gaps))[np.argmin(list(gaps.values()), axis=0)]

    found = dict(binding.parts)
    for kinds in (_ARM, _LEG):
        names = [name for name in limbs if parts.kind_of(name) in kinds]
        girths = [_girth(places[n][owners == n], _length(binding, n)) / limbs[n] for n in names]
        if np.isfinite(girths).any():
            girth = _limit_girth(float(np.nanmean(girths)) / size)
            found |= _with_girth(binding, kinds, size * girth)
    for name in _SLICES:
        if depths := _depths(binding.parts[name], name, places[name]):
            found[name] = _with_depth(binding.parts[name], name, *depths)
            if name == "chest":
                found |= _flatten_scapulae(binding, depths[1] / _SLICES[name][2])
    return replace(binding, parts=found)


def _length(binding: Binding, part: str) -> float:
    return parts.LIMB_LENGTHS[parts.kind_of(part)] * binding.parts[part].scale[2]


def _gap(places: Array, length: float) -> Array:
    """Return the distances to a bone that hangs `length` below the origin."""
    end = np.array([0.0, 0.0, -length])
    return norm(places - np.clip(dot(places, end) / (length**2 + TINY), 0, 1)[:, None] * end)


def _girth(places: Array, length: float) -> float:
    """Return the skin's median radius round the middle of such a bone, or NaN if unknown."""
    radii = norm(places[np.abs(places[:, 2] / length + 0.5) < 0.4, :2])
    return float(np.median(radii)) if len(radii) >= _LEAST_POINTS else np.nan


def _with_girth(binding: Binding, kinds: tuple[str, ...], thick: float) -> dict[str, Part]:
    old = {f"{k}.{side}": binding.parts[f"{k}.{side}"] for k in kinds for side in SIDES}
    long = {name: p.scale[2] for name, p in old.items() if parts.kind_of(name) in parts.LONG}
    thick = min(thick, parts.STUBBIEST * min(long.values()))
    return {
        name: replace(part, scale=(thick, thick, long.get(name, thick)), inner=thick)
        for name, part in old.items()
    }


def _depths(part: Part, name: str, places: Array) -> tuple[float, float] | None:
    """Measure the skin's front and back, in the part's coordinates."""
    x, y, z = (places / (part.inner, *part.scale[1:])).T
    depths = -y[(np.abs(z - _SLICES[name][0]) < _SLICE_HEIGHT / 2) & (np.abs(x) < parts.HALF_HIPS)]
    if len(depths) < _LEAST_POINTS:
        return None
    ahead, behind = np.percentile(depths, [95, 5])
    return (ahead, behind) if behind < 0 < ahead else None


def _with_depth(part: Part, name: str, ahead: float, behind: float) -> Part:
    """Make a part as deep as the skin and centre it, as many rigs' spines run down the back."""
    _, front, back = _SLICES[name]
    deep = _limit_girth((ahead - behind) / (front - back))
    # The muscles of the hips must stay round their joints.
    most = 0.015 if name == "pelvis" else 0.04
    shift = np.clip((ahead + behind - deep * (front + back)) / 2, -most, most) * part.scale[1]
    scale = vector(np.multiply(part.scale, (1, deep, 1)))
    return replace(part, origin=vector(np.subtract(part.origin, (0, shift, 0))), scale=scale)


def _flatten_scapulae(binding: Binding, room: float) -> dict[str, Part]:
    """Flatten the scapulae, which hang on the shoulders, to the room that is behind those."""
    factors = (1, np.clip(room, _THINNEST, 1), 1)
    scapulae = {name: binding.parts[name] for name in both_sides("scapula")}
    return {n: replace(p, scale=vector(np.multiply(p.scale, factors))) for n, p in scapulae.items()}


def _limit_girth(girth: float) -> float:
    """Limit a girth: lines must fit a thin body, but need not fill what may be armour."""
    return float(np.clip(min(girth, np.sqrt(girth)), _THINNEST, _THICKEST))
