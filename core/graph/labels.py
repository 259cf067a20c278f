"""Which state each frame of a clip is in, from its tag and from how it moves."""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm
from ..contact.detection import is_still
from ..motion.root_motion import FORWARD, STRIDE_SECONDS, RootMotion
from ..skeleton.take import Take
from .flights import aloft
from .model import RATE, LibraryClip
from .states import IDLE, JUMP, OTHER, PACES, RUN, WALK, guess_state, is_gait, own_state, parts

WALK_BACK, RUN_BACK = f"{WALK} back", f"{RUN} back"
_GAITS = np.array([[WALK, RUN], [WALK_BACK, RUN_BACK]], object)

# Lengths and speeds are an adult's.
_STANDING_SPEED = 0.25  # m/s; slower is sway, and no gait
_QUIET_HANDS = 0.45  # m/s; faster hands are doing something
_FASTEST_WALK = 2.3  # m/s; faster is a run, whatever the contacts say
_LOWEST_HIPS = 0.72  # metres; lower is a crouch or a seat
_FURTHEST_HIPS = 0.17  # metres from over the feet; further, something else bears the weight
_UPRIGHT = np.cos(np.radians(40))  # a trunk that tilts further is stooping
_RUNNING_SUPPORT = 0.8  # planted feet, on average: a walker has more than one
_SHORTEST_FLIGHT = round(0.3 * RATE)  # frames; a shorter flight is a running stride
_SHORTEST_STRETCH = round(0.5 * RATE)  # frames; a shorter state is flicker
_MARGIN = round(0.4 * RATE)  # frames: an act's wind-up and follow-through are quiet, but part of it
_MOSTLY = 0.7  # the share of a stretch that decides for all of it
_LONGEST_POSE = round(4 * RATE)  # frames; a longer still clip is an idle


def tagged_states(entry: LibraryClip) -> list[str]:
    """List the states that a clip goes through, by its tag or else by its name."""
    return parts(entry.state or guess_state(entry.name))


def label_frames(entry: LibraryClip, take: Take, root_motion: RootMotion, contacts: Array) -> Array:
    """Name the state of each frame, as `(frames,)`."""
    motion, tagged = _debounce(_classify(take, root_motion, contacts)), tagged_states(entry)
    if entry.is_cut:
        return _cut_segments(motion, entry.name, tagged)
    if len(tagged) > 1:
        return _split_in_order(motion, tagged)
    if tagged:
        return _label_tagged(motion, tagged[0], is_named=bool(entry.state) and not entry.is_guess)
    return _label_untagged(motion, own_state(entry.name))


def _label_tagged(motion: Array, state: str, *, is_named: bool) -> Array:
    """Label a clip that has one state. A gait's may also stand for a while.

    Unless the user named the state, the motion decides between forward and back.
    """
    labels = np.full(len(motion), state, object)
    if is_gait(state) and (motion != IDLE).any():
        # Standing with a box in one's hands is not the idle that the other clips begin with.
        if state in _GAITS or is_gait(state.split()[0]):
            labels[motion == IDLE] = IDLE
        for ways in _GAITS.T:
            if state in ways and not is_named:
                labels = np.where(np.isin(motion, ways), motion, labels)
    return labels


def _label_untagged(motion: Array, name: str) -> Array:
    """Label a clip whose tag and name give no state, by its motion.

    A brief clip that hardly moves is a pose, such as a guard, if it has a name of its own.
    """
    jumping, other = (motion == JUMP).mean(), (motion == OTHER).mean()
    is_pose = name and len(motion) < _LONGEST_POSE and (motion == IDLE).all()
    if jumping + other < 1 - _MOSTLY and not is_pose:
        return motion
    return np.full(len(motion), name or (JUMP if jumping > other else OTHER), object)


def _classify(take: Take, root_motion: RootMotion, contacts: Array) -> Array:
    """Classify each frame by its motion alone: a gait, idle, jump or other."""
    figure, steps = take.figure, root_motion.steps
    velocity = _smooth(np.r_[steps, steps[-1]] / FORWARD) * RATE / figure.size
    support = _smooth(contacts.any(axis=2).sum(axis=1).astype(float))
    is_fast = (support < _RUNNING_SUPPORT) | (abs(velocity) > _FASTEST_WALK)
    hands = _smooth(norm(np.gradient(take.heads[:, figure.pair("hand")], axis=0)).max(axis=1))
    is_setting_off = signals.widened(abs(velocity) > 2 * _STANDING_SPEED, _MARGIN)
    is_quiet = (hands * RATE < _QUIET_HANDS * figure.size) | is_setting_off
    is_standing = abs(velocity) < _STANDING_SPEED
    is_flying, is_raised = _off_the_floor(take)

    # Each line overrules those above it.
    motion = _GAITS[(velocity.real <= 0).astype(int), is_fast.astype(int)]
    motion[is_standing | (abs(velocity.imag) > 1.5 * abs(velocity.real))] = OTHER
    motion[is_standing & is_quiet & _is_at_ease(take)] = IDLE
    motion[signals.widened(is_flying, _MARGIN)] = JUMP
    motion[is_raised | ~_is_upright(take)] = OTHER
    return motion


def _is_upright(take: Take) -> Array:
    figure = take.figure
    trunk = take.world[:, figure.roles.get("chest", figure.roles["spine"])]
    is_high = _smooth(take.root[:, 2]) > _LOWEST_HIPS * figure.size
    return is_high & (_smooth(rotation.rotate(trunk, Z)[:, 2]) > _UPRIGHT)


def _is_at_ease(take: Take) -> Array:
    """Mask the frames with the hips over the feet and the hands below the shoulders.

    Stillness is not enough: someone on a stool, or with a hand to the head, may keep quiet too.
    """
    figure = take.figure
    leaning = norm((take.root - take.soles().mean(axis=(1, 2)))[:, :2])
    hands, shoulders = (take.heads[:, figure.pair(part), 2] for part in ("hand", "upper_arm"))
    return (_smooth(leaning) < _FURTHEST_HIPS * figure.size) & (hands < shoulders).all(axis=1)


def _off_the_floor(take: Take) -> tuple[Array, Array]:
    """Mask the frames of long flights, and those spent on something raised, such as a step."""
    soles, size, is_aloft = take.soles(), take.figure.size, aloft(take)
    starts, stops = signals.runs(is_aloft)
    lengths = stops - starts
    resting = np.add.reduceat(is_still(soles, RATE, size).any(axis=(1, 2)), starts, dtype=int)
    is_long = is_aloft & np.repeat(lengths >= _SHORTEST_FLIGHT, lengths)
    is_borne = np.repeat(resting > _MOSTLY * lengths, lengths)
    return is_long & ~is_borne, is_long & is_borne


def _smooth(signal: Array) -> Array:
    return signals.trend(signal, STRIDE_SECONDS * RATE)


def _debounce(labels: Array) -> Array:
    """Give each stretch that is too short to mean anything to its neighbours."""
    starts, stops = signals.runs(labels)
    kept = np.flatnonzero(np.repeat(stops - starts >= _SHORTEST_STRETCH, stops - starts))
    if not len(kept):
        return np.full(len(labels), labels[starts[np.argmax(stops - starts)]], object)
    nearest = np.rint(np.interp(np.arange(len(labels)), kept, np.arange(len(kept))))
    return labels[kept[nearest.astype(int)]]


def _split_in_order(motion: Array, tagged: list[str]) -> Array:
    """Split a clip among the states that it is said to go through, where it fits them best."""
    count = len(motion)
    middles = (np.arange(len(tagged)) + 0.5) / len(tagged)
    misfit = 0.1 * np.abs(np.linspace(0, 1, count) - middles[:, None])  # only breaks ties
    for row, state in zip(misfit, tagged, strict=True):
        if state == IDLE:
            row += motion != IDLE
        elif state in _GAITS:  # a stoop is far worse in a walk than some steps are in an act
            row += (motion != state) + 2 * (motion == OTHER)
        else:
            row += np.where(motion == OTHER, 0.4, 0.5)
    least = min(_SHORTEST_STRETCH, count // len(tagged))
    sums = np.cumsum(np.pad(misfit, [(0, 0), (1, 0)]), axis=1)
    best, openings = np.r_[0.0, np.full(count, np.inf)], []
    for total in sums:
        openings.append(best - total)
        earlier = np.r_[np.full(least, np.inf), np.minimum.accumulate(openings[-1])]
        best = total + earlier[: count + 1]
    labels, stop = np.empty(count, object), count
    for state, opening in zip(tagged[::-1], openings[::-1], strict=True):
        start = int(opening[: stop - least + 1].argmin())
        labels[start:stop], stop = state, start
    return labels


def _cut_segments(motion: Array, name: str, tagged: list[str]) -> Array:
    """Cut a long take where it pauses, sets off or changes gait."""
    labels = _debounce(np.where(signals.widened(motion == OTHER, _MARGIN // 2), OTHER, motion))
    starts, stops = signals.runs(labels)
    unnamed = labels[starts] == OTHER
    is_told = len(tagged) == 1 and tagged[0] not in (*PACES, *_GAITS.flat)
    title = own_state(name) or name.lower().removesuffix(" (mirrored)")
    for number, (start, stop) in enumerate(zip(starts[unnamed], stops[unnamed], strict=True), 1):
        labels[start:stop] = tagged[0] if is_told else f"{title} {number}"
    return labels
