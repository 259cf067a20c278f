"""One armature's share of an action."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Action, AnimData, FCurve, NlaStrip, Object

from ...core.arrays import Array
from ...core.errors import WindedError, unknown
from .. import compat
from . import keys

_BONE_PATH = re.compile(r'pose\.bones\["((?:\\.|[^"\\])*)"\]')


@dataclass(frozen=True)
class Track:
    """An action with one of its slots: the curves that animate one object. It is no NLA track."""

    action: Action
    slot: compat.Slot

    @classmethod
    def new(cls, name: str, armature: Object) -> Track:
        action = bpy.data.actions.new(name)
        return cls(action, compat.new_slot(action, armature))

    @classmethod
    def playing(cls, user: AnimData | NlaStrip | None) -> Track | None:
        """Return the track that is assigned to animation data or to a strip, if one is."""
        return cls(user.action, compat.assigned_slot(user)) if user and user.action else None

    @classmethod
    def of(cls, armature: Object, action: Action) -> Track | None:
        """Choose the slot that the armature uses, or is named in, or whose bones it has most of."""
        used = [compat.assigned_slot(user) for user in users(armature) if user.action == action]
        bones = set(armature.data.bones.keys())

        def fitness(track: Track) -> tuple[bool, bool, bool, int]:
            shared = len(track.bones() & bones)
            return (
                shared > 0,
                track.slot in used,
                compat.slot_name(track.slot)[2:] == armature.name,
                shared,
            )

        return max((cls(action, slot) for slot in compat.slots(action)), key=fitness, default=None)

    @property
    def curves(self) -> list[FCurve]:
        return compat.curves(self.action, self.slot)

    def bones(self) -> set[str]:
        return {bone for curve in self.curves if (bone := bone_in(curve.data_path))}

    def curve(self, path: str, index: int) -> FCurve:
        """Return the F-curve at a data path and index, and create it if there is none."""
        return compat.ensure_curve(self.action, self.slot, path, index, bone_in(path))

    def copy(self) -> Track:
        """Copy the track into an action of its own, which is local even if this one is linked."""
        action = self.action.copy()
        action.name = ".winded"  # out of the way of the names that results want
        action.asset_clear()
        return Track(action, compat.keep_only_slot(action, compat.slot_name(self.slot)))

    def discard(self) -> None:
        bpy.data.actions.remove(self.action)

    def key(self, path: str, frames: Array, values: Array) -> None:
        """Give each component of a property one key for every row of `values`."""
        for index, column in enumerate(values.T):
            keys.write(self.curve(path, index), keys.sampled(frames, column))

    def span(self) -> tuple[float, float]:
        """Return the first and the last frame: of the manual range, or else of the keys."""
        if self.action.use_frame_range:
            return self.action.frame_start, self.action.frame_end
        keyed = (
            c for c in self.curves if not is_setting(c) and (c.keyframe_points or c.sampled_points)
        )
        ends = np.array([curve.range()[:] for curve in keyed]).reshape(-1, 2)
        return (float(ends.min()), float(ends.max())) if len(ends) else (0.0, 0.0)

    def key_spacing(self) -> float | None:
        """Return the frames between keys, if the fullest curve is keyed evenly, as mocap is."""
        fullest = max(self.curves, key=lambda curve: len(curve.keyframe_points), default=None)
        at = keys.frames(fullest).astype(float) if fullest else np.zeros(0)
        if len(at) < 4:
            return None
        spacing = float(at[-1] - at[0]) / (len(at) - 1)
        is_even = np.abs(at - np.linspace(at[0], at[-1], len(at))).max() < 0.2 * min(spacing, 1)
        return spacing if is_even else None

    def check_keys(self) -> None:
        """Raise an error if any key is not a finite number."""
        for curve in self.curves:
            points = keys.read(curve, ["co"])["co"]
            if not np.isfinite(points).all():
                bad = points[~np.isfinite(points).all(axis=1)]
                raise WindedError(
                    f"'{self.action.name}' has a key that is not a number, on {curve.data_path} at"
                    f" frame {bad[0, 0]:g}; correct or delete that key."
                )


def all_strips(owner: Object) -> list[NlaStrip]:
    data = owner.animation_data
    return [strip for track in data.nla_tracks for strip in track.strips] if data else []


def users(owner: Object) -> list[AnimData | NlaStrip]:
    """List all that can hold an action for `owner`: its animation data and its strips."""
    return [owner.animation_data, *all_strips(owner)] if owner.animation_data else []


@lru_cache(maxsize=16_384)
def bone_in(path: str) -> str:
    """Return the bone that a data path leads through, or ""."""
    match = _BONE_PATH.match(path)
    return bpy.utils.unescape_identifier(match[1]) if match else ""


@lru_cache(maxsize=16_384)
def bone_path(bone: str, attribute: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{attribute}'


def is_setting(curve: FCurve) -> bool:
    """Tell whether a curve animates the Fatigue panel, and not the character."""
    return curve.data_path.startswith("winded.")


def retime_action(action: Action, scale: float, frame: float, new_frame: float) -> None:
    """Stretch a whole action in time by `scale`, such that `frame` lands on `new_frame`."""
    offset = new_frame - scale * frame
    for curve in compat.all_curves(action):
        keys.retime(curve, scale, offset)
    if action.use_frame_range:
        action.frame_range = [scale * end + offset for end in action.frame_range]


def find_action(action: Action | str, among: Iterable[Action] | None = None) -> Action:
    """Look an action up by its name. FBX's `Armature|Take|Layer` also answers to `Take`."""
    if isinstance(action, Action):
        return action
    actions = list(bpy.data.actions if among is None else among)
    matches = [a for a in actions if a.name == action] or [
        a for a in actions if action in a.name.split("|")
    ]
    if len(matches) != 1:
        raise unknown("action", action, (other.name for other in actions))
    return matches[0]
