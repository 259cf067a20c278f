"""What the live preview has worked out. It holds no Blender data, which undo would invalidate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import Array
from ...core.skeleton.skeleton import Poses
from ..actions import nla

if TYPE_CHECKING:
    from ...core.fatigue.solve.history import History
    from ...core.skeleton.ghost import Ghost


@dataclass
class Preview:
    ghost: Ghost | None = None
    history: History | None = None
    is_cut: bool = False
    """Whether a frame range leaves a part of the source out."""
    lap: Array | None = None
    """If the source's curves repeat, how far each lap takes it."""
    progress: float | None = None
    """Of work that is slow enough to mention."""
    error: str = ""

    def at(self, frame: float) -> tuple[float, Poses] | None:
        """The frame within the clip, and the pose. None outside a frame range."""
        if self.ghost is None:
            return None
        first, last = self.ghost.frames[[0, -1]]
        is_within = first - 0.5 <= frame <= last + 0.5
        if self.is_cut and not is_within:
            return None
        if is_within or self.lap is None:
            return frame, self.ghost.pose_at(frame)
        laps, within = np.divmod(frame - first, last - first)
        pose = self.ghost.pose_at(first + within)
        return first + within, Poses(pose.bones, pose.heads + laps * self.lap, pose.rotations)


BY_RIG: dict[int, Preview] = {}
"""By `session_uid`, which outlasts renaming and undo."""


def of(armature: Object) -> Preview | None:
    return BY_RIG.get(armature.session_uid) if armature.winded_display.show_preview else None


def action_frame(armature: Object, scene: Scene) -> float:
    frame = float(scene.frame_current_final)
    if nla.tweaked_strip(armature):
        return float(armature.animation_data.nla_tweak_strip_time_to_scene(frame, invert=True))
    return frame
