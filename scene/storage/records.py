"""The records on Winded's actions: their source, their settings, and whether they were edited."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve, Object, TimelineMarker

from ...core.arrays import Array
from ...core.body.segments import ALL_SEGMENTS, SEGMENTS
from ...core.errors import WindedError
from ...core.fatigue.settings import Settings
from ...core.fatigue.solve.breather import Breather
from .. import compat
from ..actions import keys
from ..actions.curves import modifiers_of
from ..actions.tracks import is_setting
from .notes import Note

_SHARE_NAMES = tuple(SEGMENTS[segment] for segment in ALL_SEGMENTS)
_SOURCE = "winded_source"
_RECORD = Note("winded_bake", version=1)
_MAKING = Note("winded_motion", version=1)
_WARNINGS = Note("winded_warnings", version=1)
_RETIMED = Note("winded_retimed", version=1)
_BREATHER = Note("winded_breather", version=1)
_UNKEYED = Note("winded_unkeyed", version=1)
_COMPANIONS = "winded_companions"
# How a bake was made whose record lacks these settings, as those of 0.1 do.
_UNRECORDED = {
    "law": "paper",
    "posture": "stoop",
    "environment": "none",
    "gaze": 0,
    "aim": 0,
    "sway": 0,
}


@dataclass(frozen=True)
class BakeRecord:
    """The record on a baked action, which says how it was made."""

    armature: str
    source_name: str
    settings: dict[str, Any]
    is_layer: bool = False
    stack: tuple[str, float] | None = None
    """The top action's blend type and influence, if the source was the whole NLA stack."""
    unkeyed: dict[str, list[float]] = field(default_factory=dict)
    """The values, by data path, of the channels that the result keys and the source does not."""
    inherited: dict[str, float] = field(default_factory=dict)
    """The fatigued share of each segment's joint that was taken over from an earlier result."""
    left: dict[str, float] = field(default_factory=dict)
    """The fatigued share of each segment's joint at the last frame."""
    serial: int = 0
    """A number that is higher for a later bake of the same source."""
    fingerprint: str = ""


def record_of(action: Action | None) -> BakeRecord | None:
    """Read an action's bake record, or None if it is absent, damaged or from a newer Winded."""
    return _RECORD.read(action, BakeRecord)


def settings_in(record: BakeRecord) -> Settings:
    """Return the settings that a result was baked with, also if an earlier release baked it."""
    return Settings().updated(_UNRECORDED | record.settings)


def check_readable(action: Action | None) -> None:
    """Raise an error if the action has a bake record that is damaged or from a newer Winded."""
    _RECORD.check_not_newer(action)
    if action and is_result(action) and record_of(action) is None:
        raise WindedError(
            f"The '{_RECORD.key}' property of '{action.name}' is damaged; bake its source again."
        )


def with_fatigue(record: BakeRecord, inherited: Array | None, left: Array) -> BakeRecord:
    """Add each joint's fatigued share to a record: as inherited, and as left at the end."""
    first, last = (
        {} if shares is None else dict(zip(_SHARE_NAMES, shares.tolist(), strict=True))
        for shares in (inherited, left)
    )
    return replace(record, inherited=first, left=last)


def fatigue_left_by(action: Action) -> Array:
    """Return each joint's fatigued share at the end of a result, for a bake to start from."""
    check_readable(action)
    record = record_of(action)
    if record is None or (left := shares_in(record.left)) is None:
        raise WindedError(
            f"'{action.name}' holds no fatigue to start from; bake it, and choose its result."
        )
    return left


def shares_in(stored: dict[str, float]) -> Array | None:
    """Order stored shares as `ALL_JOINTS`. Return None if they are absent or damaged."""
    try:
        shares = np.array([float(stored[name]) for name in _SHARE_NAMES])
    except (KeyError, TypeError, ValueError):
        return None
    return shares.clip(0, 1) if np.isfinite(shares).all() else None


def is_result(action: Action) -> bool:
    return _RECORD.is_on(action)


def source_action(result: Action) -> Action | None:
    return result.get(_SOURCE)


def results_of(armature: Object, source: Action | None) -> list[Action]:
    """List a source's results for this armature, or for one since renamed, oldest first."""
    found = [
        (record.serial, action.name, action)
        for action in bpy.data.actions
        if is_result(action)
        and source_action(action) == source
        and (record := record_of(action))
        and (source or record.stack)
        and bpy.data.objects.get(record.armature, armature) == armature
    ]
    return [action for _, _, action in sorted(found, key=lambda entry: entry[:2])]


def write_record(result: Action, source: Action | None, record: BakeRecord) -> None:
    _RECORD.write(result, asdict(record) | {"fingerprint": fingerprint(result) + _tuning(result)})
    result[_SOURCE] = source


def mark_edited(result: Action) -> None:
    """Note that a result holds edits from the start, so that no bake replaces it."""
    if record := record_of(result):
        _RECORD.write(result, asdict(replace(record, fingerprint="")))


def write_breather(result: Action, breather: Breather | None) -> None:
    if breather:
        _BREATHER.write(result, breather._asdict())


def breather_of(result: Action | None) -> Breather | None:
    """Read the rest that Catch Breath gave a result, or None if it gave none."""
    return _BREATHER.read(result, Breather.checked)


def forget(copy: Action) -> None:
    """Take Winded's records off a copy of an action, since they tell of the original."""
    for key in [key for key in copy.keys() if key.startswith("winded_")]:  # noqa: SIM118
        del copy[key]


def write_retimed(copy: Action, original: Action | None, owner: ID) -> None:
    """Note that an action is a changed copy of what `owner` played, which may be nothing."""
    _RETIMED.write(copy, {"owner": owner.name})
    copy[_SOURCE], copy.use_fake_user = original, False


def retimed_for(action: Action) -> str:
    """Name the shape keys or the armature data that a retimed copy is for; empty for no copy."""
    return _RETIMED.read(action, lambda owner: str(owner)) or ""


def write_unkeyed(copy: Action, values: dict[str, float]) -> None:
    """Note the values, by data path, of what such a copy keys and its original does not."""
    _UNKEYED.write(copy, {"values": values})


def unkeyed_in(copy: Action | None) -> dict[str, float]:
    return _UNKEYED.read(copy, lambda values: {p: float(v) for p, v in values.items()}) or {}


def write_companions(result: Action, copies: Sequence[Action]) -> None:
    """Link a result to the retimed copies that play with it, which also keeps them in the file."""
    if copies:
        result[_COMPANIONS] = {str(index): copy for index, copy in enumerate(copies)}


def companions_of(result: Action | None) -> list[Action]:
    links = result.get(_COMPANIONS) if result else None
    copies: Iterable[object] = getattr(links, "values", tuple)()
    return [copy for copy in copies if isinstance(copy, Action)]


def protect(action: Action | None) -> None:
    """Give the action a fake user, since Blender does not save one that nothing uses."""
    if action and not action.library:
        action.use_fake_user = True


def write_warnings(made: Sequence[tuple[Action, list[str]]]) -> None:
    """Keep each result's warnings with it. The first is left on show, so it gets them all."""
    (first, shown), *others = made
    for action, warnings in others:
        _WARNINGS.write(action, {"warnings": warnings})
    more = {w: f"{action.name}: {w}" for action, own in others for w in own if w not in shown}
    _WARNINGS.write(first, {"warnings": [*shown, *more.values()]})


def warnings_of(result: Action | None) -> list[str]:
    return _WARNINGS.read(result, lambda warnings: list(map(str, warnings))) or []


def is_untouched(result: Action) -> bool:
    """Tell whether a result's keys and markers are still as they were baked."""
    record = record_of(result)
    if record is None or not record.fingerprint:
        return False
    plain = fingerprint(result)
    return record.fingerprint in (plain, plain + _tuning(result))  # older records hold no tuning


def _tuning(action: Action) -> str:
    """Hash what `fingerprint` leaves out: modifiers' settings, muted groups, a manual range."""
    own = (c for each in (action, *companions_of(action)) for c in compat.all_curves(each))
    states = [
        (curve.data_path, curve.array_index, keys.is_playing(curve), modifiers_of(curve))
        for curve in own
        if not is_setting(curve)
    ]
    states.sort(key=lambda state: state[:2])
    frames = action.frame_range[:] if action.use_frame_range else None
    return hashlib.sha256(repr((states, frames)).encode()).hexdigest()[:16]


def write_making(action: Action, armature: Object, recipe: dict[str, Any]) -> None:
    """Note how new motion was made. Unlike a bake it is a source, and leads back to no other."""
    made = {"armature": armature.name, "recipe": recipe, "fingerprint": fingerprint(action)}
    _MAKING.write(action, made)


def making_of(action: Action | None) -> dict[str, Any]:
    """Read the note on generated motion: empty for other actions, or if it is damaged or newer."""
    return {} if _RECORD.is_on(action) else _MAKING.read(action, dict) or {}


def made_for(armature: Object) -> list[Action]:
    """List the generated actions that were made for this armature."""
    return [a for a in bpy.data.actions if making_of(a).get("armature") == armature.name]


def is_as_made(action: Action) -> bool:
    """Tell whether generated motion's keys and markers are still as they were made."""
    return making_of(action).get("fingerprint") == fingerprint(action)


def fingerprint(action: Action) -> str:
    """Hash all that an animator can polish in an action. Keys on the panel do not count."""
    curves = (c for each in (action, *companions_of(action)) for c in compat.all_curves(each))
    return fingerprint_of(curves, action.pose_markers)


def fingerprint_of(curves: Iterable[FCurve], markers: Iterable[TimelineMarker] = ()) -> str:
    digest = hashlib.sha256()
    for curve in sorted(curves, key=lambda c: (c.data_path, c.array_index)):
        if not is_setting(curve):
            modifiers = [modifier.type for modifier in curve.modifiers or ()]
            header = curve.data_path, curve.array_index, curve.mute, curve.extrapolation, modifiers
            digest.update(repr(header).encode())
            stored = keys.read(curve, ["co", "interpolation"])
            if stored["interpolation"].max(initial=0) > keys.LINEAR:
                stored |= keys.read(curve, ["handle_left", "handle_right", "easing"])
            for values in stored.values():
                digest.update(values.data)
    digest.update(repr([(marker.name, marker.frame) for marker in markers]).encode())
    return digest.hexdigest()
