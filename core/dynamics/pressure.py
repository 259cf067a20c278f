"""Split the ground reaction force between the feet, and find their centres of pressure."""

from __future__ import annotations

import numpy as np

from ..arrays import TINY, Array, Z, cross, norm

_TOES = 0.3  # heel-to-ball lengths: the toes bear this far beyond the ball
_HALF_WIDTH = 0.2  # heel-to-ball lengths: the sole bears this far to either side
_SLACK = 0.01  # metres by which the pressure's centre may miss, to spread the load more evenly
_ROUNDS = 8  # Newton steps; a fixed count lets all frames be solved at once
_LONGEST_STEP = 2.0  # of a weight's logarithm, lest Newton's method overshoot
_FRICTION = 1.0  # the coefficient: a foot that pushed at over 45° would slip
_MENDED = 0.8  # of the clash between force and moment, which the force takes to spare the hips
_PIVOT = 0.2  # metres above the centre of mass: where walkers' forces point (Maus et al. 2010)


def split_between_feet(
    force: Array, moment: Array, centre: Array, hips: Array, soles: Array, touch: Array
) -> tuple[Array, Array]:
    """Find each foot's force and centre of pressure, both `(frames, 2, 3)`.

    `moment` is about the `centre` of mass. `touch` `(frames, 2, 2)` says, from 0 to 1, how firmly
    each heel and ball is down.
    """
    points = _outline(soles) - centre[:, None, None]
    lift = np.maximum(force[:, 2], TINY)
    lean = _within_friction(force / lift[:, None])
    # Seen along the force, feet at any heights lie in one plane with the point that it must pass.
    seen = (points - points[..., 2:] * lean[:, None, None])[..., :2]
    target = cross(Z, moment)[:, :2] / lift[:, None]
    prior = np.repeat(touch, 2, axis=2) + 1e-9
    weights = _spread(seen.reshape(-1, 8, 2), prior.reshape(-1, 8), target).reshape(-1, 2, 4)
    weights += TINY * prior
    shares = weights.sum(axis=2)
    centres = (weights[..., None] * points).sum(axis=2) / shares[..., None]

    firmness = touch.max(axis=2)
    firmness /= np.maximum(firmness.max(axis=1, keepdims=True), TINY)
    left = np.clip(shares[:, 0], 1 - firmness[:, 1], firmness[:, 0])
    shares = np.column_stack([left, 1 - left])[..., None]
    # Where the feet cannot reach that point, the force and the moment cannot both be right. Keyed
    # motion is often so, and the hips would get the whole error, so the force leans to mend it.
    middle = (shares * centres).sum(axis=1)
    miss = (middle - middle[:, 2:] * lean)[:, :2] - target
    lean[:, :2] -= _MENDED * miss / np.maximum(-middle[:, 2:], 2 * _PIVOT)
    lean = _within_friction(lean)
    # Each leg pushes along itself, so feet that stand apart also push against each other.
    pivots = _PIVOT * Z + hips - hips.mean(axis=1, keepdims=True)
    struts = (pivots - centres) / np.maximum(_PIVOT - centres[..., 2:], 2 * _PIVOT)
    struts -= (shares * struts).sum(axis=1, keepdims=True)
    forces = shares * lift[:, None, None] * (lean[:, None] + struts * [1, 1, 0])
    return forces, centres + centre[:, None]


def _within_friction(lean: Array) -> Array:
    """Limit the force for each newton of lift to the friction cone. The ground never pulls."""
    along = lean * [1, 1, 0]
    return Z + along / np.maximum(norm(along) / _FRICTION, 1)[:, None]


def _outline(soles: Array) -> Array:
    """Place the corners of each sole, `(frames, 2, 4, 3)`: two at the heel, two at flat toes."""
    heel, ball = soles[:, :, 0], soles[:, :, 1]
    ahead = (ball - heel) * [1, 1, 0]
    aside = _HALF_WIDTH * cross(Z, ahead)
    toes = ball + _TOES * ahead
    return np.stack([heel - aside, heel + aside, toes - aside, toes + aside], axis=2)


def _spread(points: Array, prior: Array, target: Array) -> Array:
    """Find the weights nearest to `prior`, in entropy, whose mean of `points` is near `target`.

    They are `prior · exp(tilt · point)`, and Newton's method finds the tilt.
    """
    x, y = np.ascontiguousarray((points - target[:, None]).T)
    prior = np.ascontiguousarray(prior.T)
    logs, tilt = np.log(prior), np.zeros((2, len(target)))
    for _ in range(_ROUNDS):
        exponent = logs + tilt[0] * x + tilt[1] * y
        weights = np.exp(exponent - exponent.max(axis=0))
        weights /= weights.sum(axis=0)
        mean = np.stack([(weights * x).sum(axis=0), (weights * y).sum(axis=0)])
        dx, dy = x - mean[0], y - mean[1]
        xx, xy, yy = ((weights * product).sum(axis=0) for product in (dx * dx, dx * dy, dy * dy))
        xx, yy = xx + _SLACK**2, yy + _SLACK**2
        gx, gy = mean + _SLACK**2 * tilt
        step = np.stack([xy * gy - yy * gx, xy * gx - xx * gy]) / (xx * yy - xy * xy)
        reach = (np.abs(step[0] * dx + step[1] * dy) * (prior > 1e-3)).max(axis=0)
        tilt += step / np.maximum(reach / _LONGEST_STEP, 1)
    return weights.T
