"""Bone maps as users give them: in a file, or as a dictionary."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from ..errors import WindedError, unknown
from ..files import StrPath
from ..skeleton.roles import ROLES, BoneMap, in_order
from ..skeleton.skeleton import Skeleton
from .documents import Document

BONE_MAP = Document("bone map", "bones")


def read_bone_map(given: StrPath | Mapping[str, Any], skeleton: Skeleton) -> BoneMap:
    """Read a bone map, with roles and bones respelt as Winded and `skeleton` spell them.

    A bone may differ in case or in its namespace, so one map serves every Mixamo character.
    """
    entries = given if isinstance(given, Mapping) else BONE_MAP.read(given)
    roles = {_plain_role(role): role for role in ROLES}
    spellings: dict[str, list[str]] = {}
    for bone in skeleton.names:
        spellings.setdefault(_plain_bone(bone), []).append(bone)
    bones = {}
    for key, bone in entries.items():
        if (role := roles.get(_plain_role(str(key)))) is None:
            raise unknown("role", key, ROLES)
        if not isinstance(bone, str | None):
            raise WindedError(f"The bone map must give a bone's name for {role}, not {bone!r}.")
        if bone and bone.strip():
            alike = spellings.get(_plain_bone(bone), [])
            bones[role] = alike[0] if len(alike) == 1 else bone
    return in_order(bones)


def _plain_role(role: str) -> str:
    return re.sub(r"[\s._-]", "", role).lower()


def _plain_bone(bone: str) -> str:
    return unicodedata.normalize("NFC", bone.rpartition(":")[2].strip()).casefold()
