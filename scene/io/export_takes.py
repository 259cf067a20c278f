"""Playing one take, or several end to end, with the faces and the props that go with each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

import bpy
import numpy as np
from bpy.types import ID, NlaStrip, Object

from ...core.errors import WindedError, listing
from ...core.formats.gltf_takes import TakeSpan
from ...core.progress import finish
from ..actions import companions, keys, nla
from ..actions.sources import Source, frame_rate_settings, scene_rate
from ..actions.tracks import Track, all_strips, retime_action
from ..sampling.stage import presented, staged
from ..storage import records
from ..temporary import setting
from .armatures import whole_frame
from .origins import origin_of
from .still_channels import completed, keep_values, scratch

_LAST_FRAME = 1_048_574  # of any scene
_FBX_LAYER = re.compile(r"\|([^|]*:)?(Base ?(Layer|Animation)|(Anim)?Layer ?\d*)(?=_|$)")


@dataclass
class Takes:
    """The takes as they play in the scene, from frame 0."""

    spans: list[TakeSpan] = field(default_factory=list)
    source_names: dict[str, str] = field(default_factory=dict)
    """The name of the action that each take was baked from, or else its own."""
    strips: dict[ID, list[NlaStrip]] = field(default_factory=dict)
    """What plays each take, by its owner, if there are several takes."""
    warnings: list[str] = field(default_factory=list)


@contextmanager
def playing(sources: list[Source], objects: list[Object]) -> Iterator[Takes]:
    """Play the sources from frame 0 to the scene's last frame, and afterwards put all back."""
    takes = Takes()
    with ExitStack() as stack:
        if sources := [source for source in sources if source.track] if sources[1:] else sources:
            arrange = _end_to_end if sources[1:] else _alone
            owners = _owners(sources[0].armature, objects)
            held = [each for each in owners if each.animation_data.is_property_readonly("action")]
            takes.warnings += _out_of_step(sources, owners) + _held_warnings(held)
            owners = [owner for owner in owners if owner not in held]
            arrange(stack, takes, sources, owners)
            stack.enter_context(
                setting(bpy.context.scene, frame_start=0, frame_end=takes.spans[-1].last)
            )
        for source, span in zip(sources, takes.spans, strict=True):
            fresh = records.source_action(source.action) if source.action else None
            takes.source_names[span.name] = fresh.name if fresh else source.name
        yield takes


@contextmanager
def led_by(lead: Object, takes: Takes) -> Iterator[None]:
    """Have FBX's exporter, which makes a take of each object's each strip, find `lead`'s alone."""
    with ExitStack() as stack:
        if not takes.strips:
            names = [span.name for span in takes.spans] or [bpy.context.scene.name]
            stack.enter_context(setting(bpy.context.scene, name=names[0]))
            yield
            return
        if (leading := takes.strips.get(lead)) is None:
            still = scratch(stack, Track.new(".winded", lead))
            leading = _add_strips(stack, lead, takes.spans, [(still, 0.0)] * len(takes.spans))
        exported = (item for item in bpy.context.selected_objects if item != lead)
        others = [strip for item in exported for strip in takes.strips.get(item, ())]

        def follow(*_: object) -> None:
            is_stepping = sum(not strip.mute for strip in leading) == 1
            for strip in others:
                if strip.mute == is_stepping:
                    strip.mute = not is_stepping

        follow()
        bpy.app.handlers.frame_change_pre.append(follow)
        stack.callback(bpy.app.handlers.frame_change_pre.remove, follow)
        yield


def _owners(armature: Object, objects: list[Object]) -> list[ID]:
    """List all that is animated beside the armature's object."""
    shape_keys = [item.data.shape_keys for item in objects if item.type == "MESH"]
    found = dict.fromkeys([*objects, armature.data, *filter(None, shape_keys)])
    return [owner for owner in found if owner != armature and owner.animation_data]


def _held_warnings(held: list[ID]) -> list[str]:
    names = [f"'{companions.label(each)}'" for each in held if each.animation_data.action]
    warning = (
        f"The animation of {listing(names, 4)} cannot"
        " follow the takes; leave NLA tweak mode, or make it local."
    )
    return [warning] if names else []


def _out_of_step(sources: list[Source], owners: list[ID]) -> list[str]:
    """Warn of objects that were keyed to a source whose result has another length."""
    names = []
    for source in (source for source in sources if source.action):
        fresh = records.source_action(source.action)
        before = Track.of(source.armature, fresh) if fresh else None
        if before is None or np.allclose(before.span(), source.span(), atol=1):
            continue
        for item in (owner for owner in owners if isinstance(owner, Object)):
            own = _part_of(source, item)
            is_fresh = own and np.allclose(own.span(), before.span(), atol=1)
            if own and is_fresh and not all(map(keys.is_flat, own.curves)):
                names.append(f"'{item.name}'")
    warning = (
        f"The animation of {listing(dict.fromkeys(names), 4)} keeps the timing of the fresh take;"
        " retime it, or parent it to a bone."
    )
    return [warning] if names else []


def _take_name(source: Source) -> str:
    """Name a take, without the object and the layer that FBX's importer adds to the name."""
    if origin_of(source.armature).suffix != ".fbx":
        return source.name
    return _FBX_LAYER.sub("", source.name.removeprefix(f"{source.armature.name}|"))


def _alone(stack: ExitStack, takes: Takes, sources: list[Source], owners: list[ID]) -> None:
    """Play one take at its recorded rate."""
    (source,) = sources
    armature, (start, end) = source.armature, source.span()
    rate = origin_of(armature).rate or scene_rate()
    stretch = rate / scene_rate()
    with staged(source, with_layers=True) as stage:
        whole = scratch(stack, finish(stage.as_one_action(source)))
    retime_action(whole.action, stretch, start, 0)
    stack.enter_context(presented(source, with_meshes=True))
    stack.enter_context(nla.playing(armature, whole, None))
    for owner in owners:
        shown = Track.playing(owner.animation_data)
        own = _part_of(source, owner) if source.action and not nla.live_strips(owner) else shown
        keep_values(stack, owner)
        if track := completed(stack, owner, [own])[0]:
            copy = scratch(stack, track.copy())
            retime_action(copy.action, stretch, start, 0)
            stack.callback(nla.play, owner.animation_data, shown)
            nla.play(owner.animation_data, copy)
    stack.enter_context(setting(bpy.context.scene.render, **frame_rate_settings(rate)))
    takes.spans.append(TakeSpan(_take_name(source), 0, whole_frame((end - start) * stretch)))


def _end_to_end(stack: ExitStack, takes: Takes, sources: list[Source], owners: list[ID]) -> None:
    """Put the takes in NLA strips, one after another, and mute all others."""
    armature, first = sources[0].armature, 0
    starts = [source.span()[0] for source in sources]
    for source, start in zip(sources, starts, strict=True):
        last = first + whole_frame(source.span()[1] - start)
        takes.spans.append(TakeSpan(_take_name(source), first, last))
        first = last + 2
    if last > _LAST_FRAME:
        raise WindedError(
            f"The actions last {last:,} frames in all, and one file can hold {_LAST_FRAME:,};"
            " put {action} in the path for a file each."
        )
    if layered := [f"'{companions.label(owner)}'" for owner in owners if nla.live_strips(owner)]:
        takes.warnings.append(
            f"The NLA strips of {listing(layered, 4)} belong to no take, and were left out;"
            " export one action at a time to keep them."
        )
    parts = {armature: [source.track for source in sources]} | {
        owner: [_part_of(source, owner) for source in sources] for owner in owners
    }
    stack.enter_context(presented(replace(sources[0], track=None, stack=("REPLACE", 1.0))))
    for owner, own in parts.items():
        keep_values(stack, owner)
        if companions.is_retimed(Track.playing(owner.animation_data)):
            stack.enter_context(companions.playing({owner: None}))
        tracks = list(filter(None, completed(stack, owner, own)))
        stack.enter_context(nla.playing(owner, None, ("REPLACE", 1.0)))
        for lane in owner.animation_data.nla_tracks:
            stack.enter_context(setting(lane, mute=True, is_solo=False))
        if tracks:
            plays = list(zip(tracks, starts, strict=True))
            takes.strips[owner] = _add_strips(stack, owner, takes.spans, plays)


def _part_of(source: Source, owner: ID) -> Track | None:
    """Find what an owner plays in a take. An object's slot may be named like the rig's own."""
    track = companions.companion(source.armature, owner, source.action)
    is_the_rigs = track and track.bones() and owner.id_type == "OBJECT" and not owner.pose
    return None if is_the_rigs else track


def _add_strips(
    stack: ExitStack, owner: ID, spans: Sequence[TakeSpan], plays: Sequence[tuple[Track, float]]
) -> list[NlaStrip]:
    """Play each track over its span, from the frame that comes with it, in a new NLA track."""
    lanes = nla.animation_data(owner).nla_tracks
    names = {span.name for span in spans}
    for strip in all_strips(owner):
        if strip.name in names:  # FBX's takes are named after the strips, whose names are unique
            stack.enter_context(setting(strip, name=".winded"))
    if lanes.active:
        stack.callback(setattr, lanes, "active", lanes.active)
    lane, strips = lanes.new(), list[NlaStrip]()
    stack.callback(lanes.remove, lane)
    for span, (track, start) in zip(spans, plays, strict=True):
        strip = lane.strips.new(span.name, span.first, track.action)
        strip.name, end = span.name, start + max(span.last - span.first, 1)
        nla.play(strip, track)
        strip.action_frame_end = max(end, strip.action_frame_end)
        strip.action_frame_start, strip.action_frame_end = start, end
        strip.frame_start_ui = span.first
        strip.extrapolation = "HOLD_FORWARD" if strips else "HOLD"
        strips.append(strip)
    return strips
