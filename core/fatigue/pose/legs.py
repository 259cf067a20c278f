"""Tired legs. They stand on the ground, so they give way by where the pelvis and the feet go.

Lengths are in statures, and for a weakness of 1.
"""

from __future__ import annotations

import numpy as np

from ... import signals
from ...arrays import TINY, Array, Z, dot, norm, unit
from ...body.model import GRAVITY
from ...body.segments import pair
from ...signals import smoothstep
from ..solve.kinetics import RATE, Kinetics
from . import load_posture
from .sag import Sag

_SINK = 0.03  # under the body's weight
_GIVE = 0.04  # under each further weight, as in a landing
_MOST_CAUGHT = 2.5
_PUSHING_OFF = 0.4  # m/s
_SPRING = np.array([16.0])  # rad/s
_LOST_LIFT = 0.6  # of the height of a step or a jump
_MOST_LOST = 0.7
_USABLE_SLACK, _FOLDED_PLAY = 0.8, 0.25
_SAFE_CLEARANCE, _SOFT_CLEARANCE = 0.012, 0.02
_LIFTED = 0.06
_TOES = 0.4  # beyond the ball, in lengths from heel to ball
_FOLDED = (0.4, 0.7)  # of the leg's length: a deep squat can go no deeper
_STANDING = (0.25, 0.6)  # m/s
_LEGS_FOLLOW = 0.87  # the centre of mass moves by this share of what the pelvis does


def give_way(kinetics: Kinetics, weakness: Array) -> Sag:
    """`weakness` is `(frames, 2)`, for each leg."""
    height, weakness = kinetics.body.physique.height, weakness * kinetics.support.bearing[:, None]
    lost = np.minimum(_LOST_LIFT * weakness, _MOST_LOST)

    sag = Sag.none(len(weakness))
    length, slack = _slack(kinetics)
    # It is the straighter leg that stands: a runner folds the other.
    sink = height * sinking(weakness, 1 - slack.min(axis=1) / length, _landing(kinetics))
    fall = lost.mean(axis=1) * _rise_in_flight(kinetics)
    sink *= 1 + load_posture.buckling(kinetics.load_shares, weakness.mean(axis=1))
    sag.root[:, 2] = -sink - fall
    # A foot that hung lower than this would snap a long leg straight, or swing a folded one about.
    play = np.minimum(_USABLE_SLACK * slack, _FOLDED_PLAY * (length - slack) ** 2 / length)
    allowed = (fall + sink / 2)[:, None] + play + TINY
    sag.feet[..., 2] = -allowed * np.tanh(lost * _spare_clearance(kinetics) / allowed)
    return sag


def sinking(weakness: Array, stretch: Array, caught: Array | float = 0.0) -> Array:
    """Of the pelvis, on legs that reach that share of their length and catch further weights."""
    return weakness.mean(axis=-1) * (_SINK + _GIVE * caught) * signals.eased(stretch, _FOLDED)


def righting(strayed: Array, speed: Array) -> Array:
    """The move of the pelvis that brings back a centre of mass, if the body is standing."""
    standing = 1 - signals.eased(speed, _STANDING)
    return -strayed * (1 - Z) * standing[..., None] / _LEGS_FOLLOW


def balanced(kinetics: Kinetics, sag: Sag, shares: Array) -> Sag:
    """With `shares` of the move of the pelvis that keeps a standing body's mass over its feet.

    One that travels catches itself with its next step, and keeps its path.
    """
    body, source, support = kinetics.body, kinetics.smooth, kinetics.support
    slumped = sag.on_body(body, source)
    fresh = body.centre_of_mass(source.rotations, kinetics.smooth_joints)
    tired = body.centre_of_mass(slumped.rotations, slumped.joint_positions(body))
    velocity = signals.velocity(source.root, RATE) - support.contacts.belt
    speed = norm(signals.moving_average(velocity[:, :2], round(RATE / 2)))
    shift = righting(tired - fresh, speed) * support.bearing[:, None]
    shift = shares[:, None] * signals.rounded(shift, 8)

    lifted = smoothstep(_spare_clearance(kinetics) / (_LIFTED * body.physique.height))
    up_the_legs = unit(_spans(kinetics))
    pull = np.maximum(dot(shift[:, None], up_the_legs), 0) * (1 - lifted)
    room = _USABLE_SLACK * _slack(kinetics)[1] - sag.root[:, 2:] * up_the_legs[..., 2].clip(0) / 2
    overreach = signals.envelope((pull / (room + TINY)).max(axis=1), 4)
    shift /= (1 + overreach[:, None] ** 4) ** 0.25
    return Sag(sag.turns, sag.root + shift, sag.feet + lifted[..., None] * shift[:, None])


def _landing(kinetics: Kinetics) -> Array:
    """The weights that the legs catch beyond the body's own, as a spring would feel them."""
    weights = kinetics.support.forces[..., 2].sum(axis=1) / (kinetics.body.physique.mass * GRAVITY)
    rising = np.gradient(signals.extend(kinetics.smooth.root[:, 2], 1))[1:-1] * RATE
    caught = np.clip(weights - 1, 0, _MOST_CAUGHT) * smoothstep(1 - rising / _PUSHING_OFF)
    return signals.spring_response(caught[:, None], RATE, _SPRING)[:, 0]


def _slack(kinetics: Kinetics) -> tuple[float, Array]:
    """A leg's length, and how much further each could reach, `(frames, 2)`."""
    lengths = norm(kinetics.body.offsets[pair("shin")]) + norm(kinetics.body.offsets[pair("foot")])
    return float(lengths.mean()), np.maximum(lengths - norm(_spans(kinetics)), 0)


def _spans(kinetics: Kinetics) -> Array:
    """From each ankle to its hip."""
    return kinetics.smooth_joints[:, pair("thigh")] - kinetics.smooth_joints[:, pair("foot")]


def _rise_in_flight(kinetics: Kinetics) -> Array:
    """The pelvis's height above the higher of where it took off and where it lands."""
    heights = kinetics.smooth.root[:, 2]
    rise = np.maximum(heights - _level(heights, kinetics.support.contacts.is_grounded), 0)
    return signals.moving_average(signals.moving_average(rise, 2), 1)


def _spare_clearance(kinetics: Kinetics) -> Array:
    """`(frames, 2)`: how much lower each foot could swing, and still clear what it steps on."""
    heels, balls = np.moveaxis(kinetics.smooth_soles[..., 2], 2, 0)
    lowest = np.minimum(np.minimum(heels, balls), balls + _TOES * (balls - heels))
    is_planted, height = kinetics.support.contacts.feet, kinetics.body.physique.height
    resting = np.minimum(heels, balls)
    levels = np.column_stack([_level(resting[:, foot], is_planted[:, foot]) for foot in range(2)])
    spare = np.maximum(lowest - levels - _SAFE_CLEARANCE * height, 0)
    return spare**2 / (spare + _SOFT_CLEARANCE * height)


def _level(heights: Array, is_known: Array) -> Array:
    """Where they are known, `heights`. In between, the higher of the last and the next."""
    if not is_known.any():
        return heights
    before, after, _ = signals.around(is_known)
    return np.maximum(heights[before], heights[after])
