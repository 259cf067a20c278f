"""A cache of the last value for each data-block and topic.

It must hold no Blender data, which undo would invalidate.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from bpy.types import ID

T = TypeVar("T")

_kept: dict[tuple[int, str], tuple[object, Any]] = {}


def remembered(owner: ID, topic: str, key: object, make: Callable[[], T]) -> T:
    """Return the cached value if `key` is unchanged, or else call `make` and cache that."""
    place = owner.session_uid, topic
    entry = _kept.get(place)
    if entry is None or entry[0] != key:
        entry = _kept[place] = key, make()
    return entry[1]


def last(owner: ID, topic: str) -> Any:
    """Return the cached value whatever its key, or None."""
    return _kept.get((owner.session_uid, topic), (None, None))[1]


def drop(owner: ID, topic: str) -> None:
    _kept.pop((owner.session_uid, topic), None)


def forget() -> None:
    """Empty the whole cache."""
    _kept.clear()
