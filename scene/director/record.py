"""The record on a prop's action: who moved the prop, and how it was before."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

from ...core.errors import WindedError
from .. import compat
from ..actions import keys, nla
from ..actions.sources import Source, active_action
from ..actions.tracks import Track
from ..storage import records
from ..storage.notes import Note
from ..temporary import setting

DIRECTED, KINEMATIC = "directed", "rigid_body.kinematic"
_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")
_RECORD, _OWN = Note("winded_prop", version=1), "winded_prop_source"


@dataclass(frozen=True)
class PropRecord:
    armature: str
    prop: str
    home: dict[str, Any]
    """The values that the keys took the place of, by data path."""
    slot: str
    """The slot of the prop's own action."""
    last_frame: float
    """The last frame at which the prop is moved."""
    fingerprint: str


def record_of(action: Action | None) -> PropRecord | None:
    """Read an action's record. `None` if it has none, or one that is damaged or too new."""
    return _RECORD.read(action, PropRecord)


def write(result: Action, armature: Object, prop: Object, own: Track | None, last: float) -> None:
    """Write the record on `result`. Call it while the prop is as it was before."""
    slot = compat.slot_name(own.slot) if own else ""
    record = PropRecord(armature.name, prop.name, _values(prop), slot, last, _fingerprint(result))
    _RECORD.write(result, asdict(record))
    result[_OWN] = own.action if own else None


def is_directed(action: Action | None) -> bool:
    return DIRECTED in records.making_of(action).get("recipe", ())


def is_by(name: str, armature: Object) -> bool:
    """Tell whether what was made for the rig of that name is this one's, even if it is renamed."""
    rigs = [item for item in bpy.data.objects if item.type == "ARMATURE"]
    heirs = [rig for rig in rigs if rig.name == name] or [
        rig for rig in rigs if records.making_of(active_action(rig)).get("armature") == name
    ]
    return armature in heirs or not heirs


def has_moved_any(armature: Object) -> bool:
    found = (record_of(a) for a in bpy.data.actions if a.users > a.use_fake_user)
    return any(record and is_by(record.armature, armature) for record in found)


def moved_by(armature: Object) -> list[Object]:
    """List the props that play what this character does with them."""
    found = dict(_moved(armature))
    for prop, later in found.items():
        if later and (record := record_of(later[0])):
            raise WindedError(
                f"'{record.armature}' takes '{prop.name}' from where '{armature.name}' leaves it;"
                f" reset '{record.armature}' first, and direct it again afterwards."
            )
    return list(found)


def moved_in(source: Source) -> list[Object]:
    """List the props that go with a directed take, or with one that was baked from it."""
    takes = (records.source_action(track.action) or track.action for track in source.tracks)
    return list(dict(_moved(source.armature))) if any(map(is_directed, takes)) else []


def _moved(armature: Object) -> Iterator[tuple[Object, list[Action]]]:
    """Yield each of a character's props, with the actions that others have given it since."""
    for item in bpy.context.scene.objects:
        action: Any = active_action(item)
        seen: list[Action] = []
        while action not in seen and (record := record_of(action)) and _is_for(record, item):
            if is_by(record.armature, armature):
                yield item, seen
                break
            seen.append(action)
            action = action.get(_OWN)
        _RECORD.check_not_newer(action)  # it may be this character's, and cannot be taken back


@contextmanager
def undone(props: Sequence[Object]) -> Iterator[None]:
    """Put the props back for a while, as before they were directed. Other keys are kept."""
    with ExitStack() as stack:
        for prop in props:
            data = prop.animation_data
            stack.enter_context(setting(data, use_tweak_mode=False))
            stack.enter_context(keeping_place(prop))
            result = Track(data.action, compat.assigned_slot(data))
            own = _own_track(result)
            if _other_keys(result) != _other_keys(own):
                own = _with_motion_of(own, result.copy())
                stack.callback(_discard_unless_kept, own.action)
            stack.callback(nla.play, data, result)
            _go_back(prop, own)
        yield


@contextmanager
def keeping_place(prop: Object) -> Iterator[None]:
    """Restore a prop's transform channels afterwards."""
    values = _values(prop)
    try:
        yield
    finally:
        _set_values(prop, values)


def retire(prop: Object, own: Track | None) -> list[str]:
    """Put a prop back for good, playing `own`. Returns warnings."""
    result = prop.animation_data.action
    record = record_of(result)
    with setting(prop.animation_data, use_tweak_mode=False):
        _go_back(prop, own)
    if record and record.fingerprint != _fingerprint(result):
        result.use_fake_user = True
        return [f"'{result.name}' has been edited, so it was kept."]
    if result.users == result.use_fake_user:
        bpy.data.actions.remove(result)
    return []


def keep_own(prop: Object) -> Track | None:
    """Return what a prop plays while it is `undone`, and make that outlast the undoing."""
    own = Track.playing(prop.animation_data)
    if own and not own.action.library:
        if own.action.name.startswith(".winded"):
            own.action.name = f"{prop.name}Action"
        own.action.use_fake_user |= record_of(own.action) is None
    return own


def is_motion(curve: FCurve) -> bool:
    """Tell whether a curve is of a channel that the director keys."""
    return curve.data_path in (*_CHANNELS, KINEMATIC)


def _is_for(record: PropRecord, item: Object) -> bool:
    """Tell whether a record is this object's. A duplicate has the action too, and is left alone."""
    namesake = bpy.data.objects.get(record.prop, item)
    return namesake == item or not record_of(active_action(namesake))


def _go_back(prop: Object, own: Track | None) -> None:
    record = record_of(prop.animation_data.action)
    nla.play(prop.animation_data, own)
    _set_values(prop, record.home if record else {})


def _own_track(result: Track) -> Track | None:
    record, action = record_of(result.action), result.action.get(_OWN)
    if not (record and isinstance(action, Action)):
        return None
    slots = compat.slots(action)
    named = [slot for slot in slots if compat.slot_name(slot) == record.slot]
    return Track(action, next(iter(named or slots), None))


def _with_motion_of(own: Track | None, track: Track) -> Track:
    """Replace the motion curves of `track` with those of `own`, and drop its record."""
    for curve in filter(is_motion, track.curves):
        compat.remove_curve(track.action, track.slot, curve)
    for curve in filter(is_motion, own.curves if own else []):
        keys.write(track.curve(curve.data_path, curve.array_index), keys.read(curve))
    for name in (_RECORD.key, _OWN):
        track.action.pop(name, None)
    track.action.use_fake_user = False
    return track


def _discard_unless_kept(action: Action) -> None:
    if not action.users:
        bpy.data.actions.remove(action)


def _other_keys(track: Track | None) -> str:
    return records.fingerprint_of(c for c in (track.curves if track else []) if not is_motion(c))


def _fingerprint(action: Action) -> str:
    return records.fingerprint_of(filter(is_motion, compat.all_curves(action)))


def _values(prop: Object) -> dict[str, Any]:
    body = {KINEMATIC: prop.rigid_body.kinematic} if prop.rigid_body else {}
    return {name: tuple(getattr(prop, name)) for name in _CHANNELS} | body


def _set_values(prop: Object, values: dict[str, Any]) -> None:
    for name in values.keys() & _CHANNELS:
        setattr(prop, name, values[name])
    if KINEMATIC in values and prop.rigid_body:
        prop.rigid_body.kinematic = values[KINEMATIC]
