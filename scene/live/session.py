"""The live session. Only the user starts one, and nothing of it is saved with the file.

It holds none of Blender's data, and looks its armature up at each tick, so it survives an undo.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeVar

import bpy
from bpy.types import Depsgraph, Object, Scene

from ...core.errors import WindedError
from ...core.live.udp import is_loopback
from ..drawing import viewport
from ..hooks import Hooks, stop_timer

if TYPE_CHECKING:
    from .showing import LivePose

_TICK_SECONDS = 1 / 30  # often enough for smooth motion
_SIDEBAR_SECONDS = 0.15  # between redraws of the sidebar, which need not keep up with the pose
_NAP_SECONDS = 0.01  # between polls in a script, so that waiting does not spin


class Feed(Protocol):
    """A source of live input, which the session steps at each tick."""

    pose: LivePose | None
    """The poser of the armature, or None if the feed only listens."""

    def step(self, now: float, armature: Object | None) -> None:
        """Take in what has arrived. While the scene must be left alone, there is no armature."""

    def close(self) -> None:
        """Close its sockets."""


F = TypeVar("F", bound=Feed)


@dataclass
class _LiveSession:
    feed: Feed
    rig: int
    host: str
    drawn: float = 0.0

    @property
    def armature(self) -> Object | None:
        rigs = (item for item in bpy.data.objects if item.session_uid == self.rig)
        return next(rigs, None)


_session: _LiveSession | None = None
_problem = ""


def feed() -> Feed | None:
    return _session.feed if _session else None


def running(kind: type[F]) -> F | None:
    """Return the session's feed if it is of this kind, or else None."""
    return found if isinstance(found := feed(), kind) else None


def required(kind: type[F]) -> F:
    """Return the session's feed of this kind, or raise why there is none."""
    if found := running(kind):
        return found
    raise WindedError(_problem or "Live input is off; start it first.")


def listening(kind: type[Feed], seconds: float) -> Iterator[float]:
    """Poll the feed for `seconds`, and yield the time passed. Scripts have no timer to do that."""
    began = time.monotonic()
    while (elapsed := time.monotonic() - began) < seconds:
        required(kind).step(time.monotonic(), None)
        yield elapsed
        time.sleep(_NAP_SECONDS)


def is_on(armature: Object) -> bool:
    return _session is not None and _session.rig == armature.session_uid


def problem() -> str:
    """Say why the last session ended, or return "" if the user ended it."""
    return _problem


def obstacle(host: str) -> str:
    """Say why input from `host` is not allowed, or return "" if it is."""
    try:
        if is_loopback(host) or bpy.app.online_access:
            return ""
    except WindedError as error:
        return str(error)
    return (
        f"'{host}' is not this computer, and Blender is offline; turn on Allow Online Access in"
        " Preferences > System > Network, or use 127.0.0.1."
    )


def check_allowed(host: str) -> None:
    if reason := obstacle(host):
        raise WindedError(reason)


def start(armature: Object, host: str, connect: Callable[[], Feed]) -> None:
    """Start a session in place of any other. `connect` is only called if `host` is allowed."""
    global _session, _problem
    check_allowed(host)
    stop()
    _session, _problem = _LiveSession(connect(), armature.session_uid, host), ""
    _HOOKS.attach()
    bpy.app.timers.register(tick)


def stop(reason: str = "") -> None:
    """End the session, and give the armature its own pose back."""
    global _session, _problem
    ended, _session, _problem = _session, None, reason
    if ended is None:
        return
    stop_timer(tick)
    _HOOKS.detach()
    ended.feed.close()
    if ended.feed.pose and (armature := ended.armature):
        ended.feed.pose.put_back(armature)
    viewport.redraw("WINDOW", "UI")


def tick() -> float | None:
    """Step the feed once. Returns the seconds until the next tick, or None to end the timer."""
    if _session is None:
        return None
    began, armature = time.monotonic(), _session.armature
    try:
        if armature is None or not armature.users_scene:
            raise WindedError("Live input stopped, as its armature was deleted.")
        check_allowed(_session.host)
        may_pose = _may_pose(armature)
        _session.feed.step(began, armature if may_pose else None)
    except WindedError as error:
        stop(str(error))
        return None
    except Exception as error:  # a timer has nobody to raise it to
        stop(f"Live input failed ({type(error).__name__}: {error}); please report it.")
        return None
    if may_pose and _session.feed.pose:
        viewport.redraw("WINDOW")
    if began - _session.drawn > _SIDEBAR_SECONDS:
        _session.drawn = began
        viewport.redraw("UI")
    # However heavy the rig, the interface gets at least as much time as the session took.
    spent = time.monotonic() - began
    return max(_TICK_SECONDS - spent, spent)


def _may_pose(armature: Object) -> bool:
    is_seen = bpy.context.scene in armature.users_scene
    return is_seen and armature.mode != "EDIT" and not viewport.is_blender_busy()


def _before_load(*_: object) -> None:
    stop()


def step_aside(*_: object) -> None:
    """Give the armature its own pose until the next tick: for a save, or a job that reads it."""
    if _session and _session.feed.pose and (armature := _session.armature):
        _session.feed.pose.put_back(armature)


def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    """Show the live pose again, since playback has just posed the armature by its action."""
    if depsgraph.mode != "VIEWPORT" or scene != bpy.context.scene:
        return
    if _session and _session.feed.pose and (armature := _session.armature) and _may_pose(armature):
        _session.feed.pose.show_again(armature)


_HOOKS = Hooks(load_pre=_before_load, save_pre=step_aside, frame_change_post=_after_frame)
