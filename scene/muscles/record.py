"""A rig's muscle set, as text in the .blend."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.body.model import Physique
from ...core.errors import WindedError
from ...core.muscles import edits, storage
from ...core.muscles.binding import bind
from ...core.muscles.model import MuscleSet
from ...core.rig.humanoid import Humanoid
from ..rigs import read_humanoid
from . import bones, memo

VERSION = 1


@dataclass(frozen=True, eq=False)
class Record:
    muscles: MuscleSet
    roles: dict[str, str]
    """The bone map that it was fitted with."""
    height: float
    """In metres: what its lengths are scaled to."""

    def humanoid(self, armature: Object) -> Humanoid:
        """In the armature's own space."""
        return read_humanoid(armature, self.roles, np.eye(4))


def write(armature: Object, record: Record) -> None:
    content = {
        "set": storage.to_json(record.muscles),
        "roles": record.roles,
        "height": record.height,
        "marks": bones.mark(armature, record.muscles.binding.bones),
    }
    armature.winded_muscles.record = json.dumps(content, separators=(",", ":"))
    armature.winded_muscles.version = VERSION


def read(armature: Object) -> Record:
    """For the bones as they are now, which may have been renamed or moved since."""
    own = armature.winded_muscles
    if own.version > VERSION:
        raise WindedError(
            f"The muscles of '{armature.name}' were made by a newer Winded; update Winded."
        )
    key = own.record, armature.data.bones.keys(), bones.places(armature).tobytes()
    return memo.remembered(armature, "record", key, lambda: _parsed(armature))


def _parsed(armature: Object) -> Record:
    try:
        content = json.loads(armature.winded_muscles.record)
        muscles, roles = storage.from_json(content["set"]), dict(content["roles"])
        record = Record(muscles, roles, float(content["height"]))
        names, moved = bones.find(armature, content["marks"])
    except (KeyError, ValueError, TypeError, AttributeError):
        raise WindedError(
            f"The muscles of '{armature.name}' are damaged; remove them, and add them again."
        ) from None
    record = replace(
        record,
        muscles=edits.with_bones_renamed(muscles, names),
        roles={role: names.get(bone, bone) for role, bone in roles.items()},
    )
    if not moved & set(roles.values()):
        return record
    binding = bind(record.humanoid(armature), None, Physique(height=record.height))
    return replace(record, muscles=edits.rebound(record.muscles, binding))
