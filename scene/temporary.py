"""Context managers that change Blender's state, and take the change back."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, TextIO

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..core.arrays import Array
from ..core.skeleton.channels import REST_VALUES

NewData = Callable[..., list[Any]]
"""A function that lists new data-blocks: those of the kinds given, such as "actions", or all."""

_KINDS_OF_DATA = (
    *("objects", "collections", "actions", "armatures", "meshes", "curves", "materials"),
    *("images", "textures", "node_groups", "cameras", "lights", "worlds", "scenes", "fonts"),
)


@contextmanager
def setting(owner: Any, **values: Any) -> Iterator[None]:
    """Set attributes of `owner` for the length of the block."""
    before = {name: getattr(owner, name) for name in values}
    before = {name: old.copy() if hasattr(old, "freeze") else old for name, old in before.items()}

    def apply(changes: dict[str, Any]) -> None:
        for name, value in changes.items():
            if getattr(owner, name) != value:
                setattr(owner, name, value)

    try:
        apply(values)
        yield
    finally:
        apply(before)


def read_channels(armature: Object) -> dict[str, Array]:
    """Read every pose bone's transform channels, as `(bones, n)` by the channel's name."""
    bones = armature.pose.bones
    channels = {name: np.empty((len(bones), len(rest)), "f4") for name, rest in REST_VALUES.items()}
    for name, values in channels.items():
        bones.foreach_get(name, values.ravel())
    return channels


@contextmanager
def keeping_frame() -> Iterator[None]:
    """Return to the current frame after the block, and evaluate it again."""
    scene = bpy.context.scene
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


@contextmanager
def keeping_pose(armature: Object) -> Iterator[None]:
    """Restore the pose after the block, since unkeyed channels hold whatever last played."""
    saved = read_channels(armature)
    own = {name: tuple(getattr(armature, name)) for name in REST_VALUES}
    try:
        yield
    finally:
        for name, values in saved.items():
            armature.pose.bones.foreach_set(name, values.ravel())
            if tuple(getattr(armature, name)) != own[name]:
                setattr(armature, name, own[name])
        armature.update_tag()


@contextmanager
def selecting(objects: list[Object]) -> Iterator[None]:
    """Select only `objects` for the length of the block, in Object Mode, with the first active."""
    layer = bpy.context.view_layer
    active = layer.objects.active
    selected = [item for item in layer.objects if item and item.select_get()]
    mode = active.mode if active else "OBJECT"
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        select(objects)
        yield
    finally:
        select(selected)
        layer.objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


def select(objects: list[Object]) -> None:
    """Select only `objects`, and make the first of them active."""
    layer = bpy.context.view_layer
    layer.update()
    for item in layer.objects:
        item.select_set(item in objects)
    layer.objects.active = objects[0] if objects else None


@contextmanager
def scratch_scene() -> Iterator[Scene]:
    """Make an empty scene at the current frame rate, for the length of the block."""
    render = bpy.context.scene.render
    scene = bpy.data.scenes.new(".winded")
    scene.render.fps, scene.render.fps_base = render.fps, render.fps_base
    try:
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


def watch_new_data() -> NewData:
    """Return a function that lists the data-blocks made from now on."""
    known = {item.session_uid for kind in _KINDS_OF_DATA for item in getattr(bpy.data, kind)}

    def new(*kinds: str) -> list[Any]:
        items = (item for kind in kinds or _KINDS_OF_DATA for item in getattr(bpy.data, kind))
        return [item for item in items if item.session_uid not in known]

    return new


@contextmanager
def rollback_on_error() -> Iterator[NewData]:
    """Remove the data-blocks that the block made, if it fails or is cancelled."""
    new = watch_new_data()
    try:
        yield new
    except BaseException:
        bpy.data.batch_remove(new())
        raise


@contextmanager
def scratch_data() -> Iterator[NewData]:
    """Remove the data-blocks that the block made, however it ends."""
    with rollback_on_error() as new:
        yield new
    bpy.data.batch_remove(new())


@contextmanager
def silence() -> Iterator[None]:
    """Discard stdout and stderr, on which Blender's importers, exporters and renderer chatter."""
    with ExitStack() as stack:
        sink = _sink()
        for descriptor, stream, redirect in (
            (1, sys.stdout, redirect_stdout),
            (2, sys.stderr, redirect_stderr),
        ):
            if stream:
                stream.flush()
            try:
                saved = os.dup(descriptor)
            except OSError:  # no console
                continue
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, descriptor)
            stack.enter_context(redirect(sink))
            os.dup2(sink.fileno(), descriptor)
        stack.callback(_flush_native_streams)
        yield


@cache
def _sink() -> TextIO:
    """Open the null device for good, since glTF's logger keeps the stream that it first saw."""
    return Path(os.devnull).open("w", encoding="utf-8")


def _flush_native_streams() -> None:
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)
