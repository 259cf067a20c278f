"""Defining the property groups that an armature keeps, and registering them.

Their names, and the numbers of their enum items, are stored in users' files and can never change.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from .. import compat
from ..hooks import Hooks, undo_at_exit

Choice = tuple[str, str, str, int]
"""An enum item: its identifier, label and tooltip, and the number that a .blend stores."""

SHARE: dict[str, Any] = {"min": 0.0, "max": 1.0, "subtype": "FACTOR"}
"""The options of a slider from 0 to 1."""


def setting(
    make: Callable[..., Any], name: str, description: str, *, keyable: bool = False, **extra: Any
) -> Any:
    """Define a property that library overrides can edit, and that takes keys only if `keyable`.

    `make` is one of `bpy.props`.
    """
    usual = {"options": {"ANIMATABLE"} if keyable else set(), "override": {"LIBRARY_OVERRIDABLE"}}
    if make is CollectionProperty:
        usual["override"].add("USE_INSERTION")
    return make(name=name, description=description, **usual | extra)


def private(make: Callable[..., Any], name: str, description: str, **extra: Any) -> Any:
    """Define a hidden property, which is stored but is no part of the public surface."""
    return setting(make, name, description, options={"HIDDEN"}, **extra)


def row_index(name: str, description: str, **extra: Any) -> Any:
    """Define the hidden index of a list's highlighted row."""
    return private(IntProperty, name, description, **extra)


def property_group(name: str, properties: dict[str, Any]) -> type:
    return type(name, (PropertyGroup,), {"__annotations__": properties})


class Attachment:
    """A property group on every object, with all that must be registered along with it."""

    def __init__(
        self,
        name: str,
        group: type,
        label: str,
        *,
        keyable: bool = False,
        others: Mapping[tuple[type, str], Any] | None = None,
        handlers: Mapping[str, Callable[..., None]] | None = None,
    ) -> None:
        """Describe the group that objects get as their attribute `name`.

        `others` are more properties, by their owner's type and name. `handlers` go by their event.
        """

        def keep_overrides(*_: object) -> None:
            subgroups = [key for key, make, _ in _inner(group) if make is PointerProperty]
            for item in bpy.data.objects:
                if item.type == "ARMATURE" and item.is_property_set(name):
                    compat.keep_overrides(item, name, *subgroups)

        about = f"What Winded's {label} panel keeps for this armature"
        pointer = setting(PointerProperty, label, about, type=group, keyable=keyable)
        self.is_registered = False
        self._name, self._classes = name, list(dict.fromkeys(_innermost_first(group)))
        self._properties = {(Object, name): pointer, **(others or {})}
        self._hooks = Hooks(**handlers or {}), Hooks(save_pre=keep_overrides)

    def of(self, armature: Object) -> Any:
        """Return the armature's group, and register it first, for scripts without the extension."""
        self.register()
        return getattr(armature, self._name)

    def register(self) -> None:
        """Register the classes, properties and handlers. It is safe to repeat."""
        if self.is_registered:
            return
        self.is_registered = True
        for cls in self._classes:
            bpy.utils.register_class(cls)
        for (owner, name), made in self._properties.items():
            setattr(owner, name, made)
        for hooks in self._hooks:
            hooks.attach()
        undo_at_exit(self.unregister)

    def unregister(self) -> None:
        if not self.is_registered:
            return
        self.is_registered = False
        for hooks in self._hooks:
            hooks.detach()
        for owner, name in self._properties:
            delattr(owner, name)
        for cls in reversed(self._classes):
            bpy.utils.unregister_class(cls)


def _inner(group: type) -> Iterator[tuple[str, Any, type]]:
    """Yield the name, the kind of property and the class of each group within a group."""
    for name, made in group.__annotations__.items():
        if issubclass(kind := made.keywords.get("type", object), PropertyGroup):
            yield name, made.function, kind


def _innermost_first(group: type) -> Iterator[type]:
    for _, _, kind in _inner(group):
        yield from _innermost_first(kind)
    yield group
