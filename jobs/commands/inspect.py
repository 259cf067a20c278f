"""The `inspect` command: describe a file's armatures, bone maps and actions."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import Any

from bpy.types import Action, Object

from ...core.errors import WindedError
from ...core.progress import finish
from ...core.skeleton import roles, stance
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.mapping.detection import detect_roles
from ...scene.actions.sources import Source, actions_for, active_action, metres_per_unit, scene_rate
from ...scene.actions.tracks import Track
from ...scene.io.armatures import PROBE_FRAMES
from ...scene.io.importing import open_file, opening_warnings
from ...scene.rigs import read_humanoid, read_skeleton
from ...scene.sampling.stage import staged
from ...scene.storage import records
from ..writing import REFERENCE_POSE_NOTE
from .shared import done


def run(options: Namespace) -> int:
    armatures = open_file(options.input, options.marker_map)
    facts = {
        "file": str(options.input),
        "rate": round(scene_rate(), 3),
        "armatures": list(map(_armature_facts, armatures)),
    }
    return done(json.dumps(facts, indent=2) if options.json else _describe(facts))


def _armature_facts(armature: Object) -> dict[str, Any]:
    active, warnings = active_action(armature), opening_warnings(armature)
    humanoid, height = None, None
    try:
        humanoid = read_humanoid(armature)
        warnings += humanoid.map_warnings(armature.name)
        height = round(stance.stature(humanoid, humanoid.rest()) * metres_per_unit(), 3)
        warnings += _bake_warnings(armature, humanoid)
    except WindedError as error:
        warnings.append(str(error))
    bones = humanoid.roles if humanoid else detect_roles(read_skeleton(armature))
    actions = dict.fromkeys([*filter(None, [active]), *actions_for(armature, with_results=True)])
    return {
        "name": armature.name,
        "bones": len(armature.data.bones),
        "humanoid": humanoid is not None,
        "height": height,
        "bone_map": bones,
        "unmapped_roles": [role for role in roles.ROLES if role not in bones],
        "actions": [_action_facts(armature, action, action == active) for action in actions],
        "warnings": warnings,
    }


def _bake_warnings(armature: Object, humanoid: Humanoid) -> list[str]:
    """List the warnings that the first frames of the active action would give in a bake."""
    source = Source.of(armature)
    timeline = source.timeline()
    with staged(source) as stage:
        poses = finish(stage.sample(timeline.frames[:PROBE_FRAMES], humanoid.bones)).poses
    return [REFERENCE_POSE_NOTE] if stance.reference_frames(humanoid, poses, timeline.rate) else []


def _action_facts(armature: Object, action: Action, is_active: bool) -> dict[str, Any]:
    track, record = Track.of(armature, action), records.record_of(action)
    start, end = track.span() if track else (0.0, 0.0)
    return {
        "name": action.name,
        "active": is_active,
        "frame_range": [round(start, 3), round(end, 3)],
        "seconds": round((end - start) / scene_rate(), 3),
        "baked_from": record.source_name if record else None,
    }


def _describe(facts: dict[str, Any]) -> str:
    lines = [f"{facts['file']}: {facts['rate']:g} fps"]
    for armature in facts["armatures"]:
        size = f", {armature['height']:.2f} m tall" if armature["height"] else ""
        lines += ["", f"Armature '{armature['name']}': {armature['bones']} bones{size}"]
        lines += ["  Bone map"]
        lines += [f"    {role:<12} {armature['bone_map'].get(role, '-')}" for role in roles.ROLES]
        lines += ["  Actions"] if armature["actions"] else []
        for action in armature["actions"]:
            start, end = action["frame_range"]
            mark = "*" if action["active"] else " "
            lines.append(
                f"  {mark} {action['name']}: frames {start:g} to {end:g}, {action['seconds']:.2f} s"
            )
        lines += [f"  Warning: {warning}" for warning in armature["warnings"]]
    return "\n".join(lines)
