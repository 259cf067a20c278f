"""Forward dynamics: solve the law of `law.py` for the deviation over a whole clip.

Newton's method runs on a window of frames at once. Each frame depends only on earlier ones, so the
window drops the frames at its front as they converge, and marches on. Where progress stalls it
shrinks, down to plain frame-by-frame stepping.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Array, norm
from ..body.model import Body
from ..body.motion import Motion
from ..body.segments import FREE_AXES
from ..libraries import loading
from ..progress import Job, finish
from .inverse import static_torques
from .law import Law

EXACT_TOLERANCE = np.radians(0.05)
"""The last correction that counts as converged. The error left is far below it."""

_BLOCK_FRAMES = 2048  # bounds the memory
_WINDOW_FRAMES = 128  # wider windows outgrow the cache, and waste more where they stall
_LARGEST_STEP = 0.5  # radians; the linearisation means nothing further out
_SETBACKS = 3  # steps that gain nothing, before the window shrinks
_JOIN_FRAMES = 8  # over which the solved frames fade into the guess
_SETTLING_SECONDS = 1.5  # longer than the slowest joint takes to sag


def forward_dynamics(
    body: Body,
    source: Motion,
    torques: Array,
    unmet: Array,
    bracing: Array,
    *,
    guess: Array | None = None,
    tolerance: float = EXACT_TOLERANCE,
) -> Job[tuple[Array, Array]]:
    """Solve how a body strays from a smooth `source`, of whose `torques` some are `unmet`.

    `bracing` `(frames, joints)` stiffens its joints. It starts at rest in its sagged first pose.
    Returns `(frames, joints, 3)` rotation vectors in the parents' frames, and for each frame
    whether the solver gave up on it and repeated the frame before.
    """
    first = np.zeros(round(_SETTLING_SECONDS * source.rate), int)
    held_drive = static_torques(body, source[first]) - unmet[0]
    deviation = np.zeros((len(first) + 2, *FREE_AXES.shape))
    if guess is not None:
        deviation[:] = guess[0]
    finish(_solve(body, source[first], held_drive, bracing[first], deviation, tolerance))
    settled = deviation[-1]

    deviation = np.zeros((len(source) + 2, *FREE_AXES.shape))
    if guess is not None:
        deviation[1:-1], deviation[-1] = guess, guess[-1]
    deviation[:2] = settled
    unsolved = yield from _solve(body, source, torques - unmet, bracing, deviation, tolerance)
    return deviation[1:-1], unsolved


def _solve(
    body: Body, source: Motion, drive: Array, bracing: Array, deviation: Array, tolerance: float
) -> Job[Array]:
    """Refine `deviation` in place, all but its first two frames."""
    extended, unsolved = source.extended(), np.zeros(len(source), bool)
    for start in range(0, len(source), _BLOCK_FRAMES):
        own, wide = slice(start, start + _BLOCK_FRAMES), slice(start, start + _BLOCK_FRAMES + 2)
        law = Law.following(body, extended[wide], drive[own], bracing[own])
        for solved in _march(law, deviation[wide], unsolved[own], tolerance):
            yield (start + solved) / len(source)
    return unsolved


def _march(law: Law, deviation: Array, unsolved: Array, tolerance: float) -> Job[None]:
    """Solve window after window, yielding the number of frames solved so far."""
    guess, frames = deviation.copy(), len(law.drive)
    start, width = 0, _WINDOW_FRAMES
    while start < frames:
        stop = min(start + width, frames)
        # A jump from the solved frames to the guess would read as a huge acceleration.
        fade = np.exp(-np.arange(1, stop - start + 1) / _JOIN_FRAMES)[:, None, None]
        jump = deviation[start + 1] - guess[start + 1]
        deviation[start + 2 : stop + 2] = guess[start + 2 : stop + 2] + fade * jump
        solved = _converge(law.window(start, stop), deviation[start : stop + 2], tolerance)
        if solved == 0 and width == 1:
            deviation[start + 2], unsolved[start], solved = deviation[start + 1], True, 1
        start += solved
        width = min(2 * width, _WINDOW_FRAMES) if start == stop else max(width // 8, 1)
        yield start


def _converge(law: Law, deviation: Array, tolerance: float) -> int:
    """Take Newton steps for as long as they help. Returns how many leading frames converged."""
    frames, solved, smallest, setbacks = len(law.drive), 0, np.inf, 0
    while solved < frames and setbacks <= _SETBACKS:
        step = _newton_step(law.window(solved, frames), deviation[solved:])
        size = norm(step).max(axis=1)
        deviation[solved + 2 :] += step * (_LARGEST_STEP / size.clip(_LARGEST_STEP))[:, None, None]
        unsettled = np.flatnonzero(size > tolerance)
        solved = solved + int(unsettled[0]) if len(unsettled) else frames
        setbacks += size.max() > 0.9 * smallest
        smallest = min(smallest, size.max())
    return solved


def _newton_step(law: Law, deviation: Array) -> Array:
    """Step the linearised law through time, for the correction to all frames but the first two."""
    with loading("SciPy"):
        from scipy.linalg.lapack import sgesv  # NumPy's would solve in double precision

    residual, (before, now, after) = law.linearise(deviation)
    carry, push = np.concatenate([before, now], axis=2), -residual.astype(np.float32)
    frames, dofs = residual.shape
    flat = np.zeros((frames + 2) * dofs, np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for frame, at in enumerate(range(2 * dofs, len(flat), dofs)):
            left = push[frame] - carry[frame].dot(flat[at - 2 * dofs : at])
            flat[at : at + dofs] = sgesv(after[frame], left)[2]
    step = np.zeros((frames, *FREE_AXES.shape))
    step[:, FREE_AXES] = np.nan_to_num(flat, nan=_LARGEST_STEP).reshape(-1, dofs)[2:]
    return step
