"""Retargeting: playing a take on another figure."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import kinematics, rotation, signals
from ..arrays import TINY, Array, X, Y, Z, cross, dot, norm, unit
from ..contact import detection
from ..contact.limb_ik import measure_legs, place_feet
from ..signals import smoothstep
from ..skeleton.figure import Figure
from ..skeleton.roles import other_side
from ..skeleton.take import Take

_SAME = 1e-5  # metres or radians: less is rounding error
_ROLL_OVER = 0.1  # the sine of the foot's pitch, over which its pivot goes from heel to ball
_SLACK = 0.3  # of a bent leg's spare length: using more to reach its foot would snap the knee
_FOLD = 0.2  # the share by which a foot may come nearer to its hip before the leg looks crushed
_GIVE_SECONDS = 0.13  # the pelvis eases down, as a sudden drop reads as a pop
_LONGEST_STEP = 1.5  # seconds: a foot that stays down for longer may pivot, and is followed
_TOE_BEND = np.radians(85)  # toes bend no further
_ON_INSTEP = np.radians(150)  # a foot that points so far back lies on its instep, toes straight


def same_figure(a: Figure, b: Figure) -> bool:
    """Whether a take of one is a take of the other."""
    return a is b or (
        (a.names, a.parents, a.roles) == (b.names, b.parents, b.roles)
        and np.allclose(a.offsets, b.offsets, atol=_SAME)
        and np.allclose(a.soles, b.soles, atol=_SAME)
        and rotation.angle(rotation.relative(a.calibration, b.calibration)).max() < _SAME
    )


def retarget(take: Take, figure: Figure) -> Take:
    """Play a take on another figure, with its steps scaled to the legs.

    The bones keep their rotations in the world, and the floor stays at zero.
    """
    if same_figure(take.figure, figure):
        return take if take.figure is figure else replace(take, figure=figure)
    spread = figure.arm_spread - take.figure.arm_spread
    return _bend_toes(_scale_steps(take, with_arms_spread(with_same_turns(take, figure), spread)))


def mirrored(take: Take) -> Take:
    """Swap left and right, across the world's YZ plane, on the same figure."""
    figure = take.figure
    image = replace(
        figure,
        offsets=figure.offsets * [-1, 1, 1],
        roles={other_side(role): bone for role, bone in figure.roles.items()},
        soles=figure.soles[::-1] * [-1, 1, 1],
    )
    reflected = Take(image, take.rate, take.root * [-1, 1, 1], take.rotations * [1, 1, -1, -1])
    # No body is quite symmetric, so its image is another figure.
    return _scale_steps(reflected, with_same_turns(reflected, figure))


def with_same_turns(take: Take, figure: Figure) -> Take:
    """Copy each bone's world rotation to its counterpart. A bone with none follows its parent."""
    source = take.figure
    turns = {
        bone: take.world[:, source.roles[role]]
        for role, bone in figure.roles.items()
        if role in source.roles
    }
    for old, new in zip(_columns(source), _columns(figure), strict=True):
        turns |= _share_bend(take, old, figure, new)
    world = np.empty((len(take), len(figure.names), 4))
    for bone, parent in enumerate(figure.parents):
        world[:, bone] = turns[bone] if bone in turns else world[:, parent]
    local = rotation.continuous(kinematics.local_rotations(figure.parents, world))
    return Take(figure, take.rate, take.root, local)


def _columns(figure: Figure) -> tuple[list[int], list[int]]:
    """The bones from the pelvis to the chest, and from the chest to the head."""
    roles = figure.roles
    chest = roles.get("chest", roles["spine"])
    carries_legs = figure.lineage(roles["thigh.L"])[1:]
    back = [bone for bone in figure.lineage(chest) if bone not in carries_legs or bone == chest]
    above = figure.lineage(roles.get("head", roles.get("neck", chest)))
    return back, above[above.index(chest) :]


def _share_bend(take: Take, old: list[int], figure: Figure, new: list[int]) -> dict[int, Array]:
    """Share out the bend of one column of bones along another."""
    matches = np.interp(_stations(figure, new), _stations(take.figure, old), range(len(old)))
    turns = {}
    for bone, place in zip(new[1:], matches[1:], strict=True):
        below, above = old[int(place)], old[min(int(place) + 1, len(old) - 1)]
        turns[bone] = rotation.slerp(take.world[:, below], take.world[:, above], place % 1)
    return turns


def _stations(figure: Figure, column: list[int]) -> Array:
    """Measure how far along the column each bone is, from 0 to 1. Bones of no length count too."""
    steps = norm(np.diff(figure.standing[column], axis=0))
    along = np.r_[0, np.cumsum(steps + steps.sum() / max(len(steps), 1) + TINY)]
    return along / max(along[-1], TINY)


def with_arms_spread(take: Take, angle: float) -> Take:
    """Spread hanging arms further from the body by `angle`. Raised arms stay as they are."""
    if abs(angle) < _SAME:
        return take
    figure, rotations = take.figure, take.rotations.copy()
    arms, chest = figure.pair("upper_arm"), take.world[:, _columns(figure)[0][-1], None]
    turned = rotation.relative(chest, take.world[:, arms])
    hanging = smoothstep(rotation.rotate(turned, Z)[..., 2])
    out = rotation.from_rotvec(angle * hanging[..., None] * [-Y, Y])
    above = take.world[:, [figure.parents[arm] for arm in arms]]
    rotations[:, arms] = rotation.relative(above, rotation.multiply(chest, out, turned))
    return replace(take, rotations=rotations)


def _scale_steps(source: Take, turned: Take) -> Take:
    """Put the pelvis and the feet of `turned` on the source's paths, scaled."""
    old, new = source.figure, turned.figure
    scale = new.size / old.size
    feet = source.world[:, old.pair("foot")]
    widening = new.standing[new.pair("thigh"), 0] - scale * old.standing[old.pair("thigh"), 0]
    ankles = scale * source.heads[:, old.pair("foot")] + _leftward(source) * widening[:, None]
    ankles += _roll_offsets(scale * old.soles - new.soles, feet)
    root = scale * source.root + (new.hip_height - scale * old.hip_height) * Z
    return place_feet(*_keep_knee_bend(replace(turned, root=root), ankles), feet)


def _leftward(take: Take) -> Array:
    """The direction `(frames, 2, 3)` in which each foot's track widens, steady while it stands.

    Widening so adds no sliding. The feet are not locked: the source's own slides are its motion.
    """
    left = rotation.rotate(take.world[:, take.figure.pair("foot")], X) * [1, 1, 0]
    is_still = detection.is_still(take.soles(), take.rate, take.figure.size)
    frames = np.arange(len(take))
    for foot in range(2):
        is_down, is_flat = is_still[:, foot].any(axis=1), is_still[:, foot].all(axis=1)
        starts, stops = signals.runs(is_down)
        is_step = is_down[starts] & (stops - starts < _LONGEST_STEP * take.rate)
        weights = is_flat[:, None] + 1e-3
        means = np.add.reduceat(left[:, foot] * weights, starts) / np.add.reduceat(weights, starts)
        change = np.repeat(means, stops - starts, axis=0) - left[:, foot]
        change *= np.repeat(is_step, stops - starts)[:, None]
        if is_down.any():
            left[:, foot] += signals.interpolated(frames, frames[is_down], change[is_down])
    return signals.moving_average(left, round(take.rate / 30))


def _roll_offsets(excess: Array, feet: Array) -> Array:
    """Find what soles that are shorter by `excess` add to the ankles' paths, as they roll."""
    back = cross(Z, rotation.rotate(feet, X))
    rolled = rotation.rotate(feet[:, :, None], excess) - back[:, :, None] * excess[..., 1:2]
    on_ball = smoothstep(0.5 + rotation.unrotate(feet, Z)[..., 1:2] / _ROLL_OVER)
    return rolled[:, :, 0] * (1 - on_ball) + rolled[:, :, 1] * on_ball


def _keep_knee_bend(take: Take, ankles: Array) -> tuple[Take, Array]:
    """Change a take and its ankles' goals so that no leg straightens or folds much further.

    The pelvis gives way to a foot that is too far. A foot that is too near gives way itself.
    """
    hips, legs, slack = measure_legs(take.figure, take.heads)
    reach, span = norm(legs), ankles - hips
    radius = round(_GIVE_SECONDS * take.rate)

    down = -rotation.rotate(take.rotations[:, 0], Z)
    down = unit(down - Z * np.abs(down[:, 2:]))  # a body that leans still sinks straight down
    is_below = np.clip(dot(unit(span), down[:, None]), 0, 1)
    lacking = (norm(span) - reach - _SLACK * slack) * is_below / np.maximum(is_below, 0.7) ** 2
    give = down * signals.envelope(np.maximum(lacking.max(axis=1), 0), radius)[:, None]

    line = unit(legs)
    crowding = np.maximum((1 - _FOLD) * reach - dot(span - give[:, None], line), 0)
    is_folded = smoothstep(slack / (slack + reach) / _FOLD - 1)
    away = line * signals.envelope(crowding * is_folded, radius // 2)[..., None]
    return replace(take, root=take.root + give), ankles + away


def _bend_toes(take: Take) -> Take:
    """Bend long toes up, where they would go through the floor."""
    figure = take.figure
    if figure.toe_length < _SAME:
        return take
    toes, balls = figure.pair("toe"), take.soles()[:, :, 1, 2]
    up = rotation.unrotate(take.world[:, toes], Z)
    dip = np.arctan2(up[..., 1], up[..., 2])
    allowed = np.arcsin(np.clip(balls / figure.toe_length, 0, 1) * np.sin(_TOE_BEND))
    is_on_tiptoe = smoothstep((_ON_INSTEP - dip) / (_ON_INSTEP - _TOE_BEND) * 2)
    bend = np.clip(dip - allowed, 0, _TOE_BEND) * is_on_tiptoe * smoothstep(2 - 2 * abs(up[..., 0]))
    bend = signals.envelope(bend, round(_GIVE_SECONDS * take.rate) // 2)
    rotations = take.rotations.copy()
    rotations[:, toes] = rotation.multiply(
        rotations[:, toes], rotation.from_rotvec(-bend[..., None] * X)
    )
    return replace(take, rotations=rotations)
