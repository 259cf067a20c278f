"""Reading a shot: a rig's poses, the keys on the panel, and the objects round it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import FCurve, Object

from ...core import rotation
from ...core.arrays import Array
from ...core.contact.environment import REACH, Path, platform_velocity
from ...core.dynamics.loads import PLACES
from ...core.errors import WindedError
from ...core.fatigue.settings import KEYABLE, RANGES, Settings
from ...core.fatigue.settings.values import Keyable, KeyedDial
from ...core.fatigue.solve import cues, keyed_dials, replan
from ...core.fatigue.solve.shot import Shot
from ...core.motion.time_map import Timeline
from ...core.progress import Job
from ...core.skeleton.evening import mapped_rest
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.roles import ARMS
from ..actions import keys
from ..actions.sources import FATIGUE_PATH, Source, metres_per_unit
from ..arguments import find_object
from ..drawing.meshes import transform_points
from ..properties.dials import as_typed
from ..properties.prop_lists import PATH
from ..rigs import orientations
from .samples import Sample
from .shapes import meets, surfaces
from .skins import read_skin
from .stage import Stage
from .surroundings import carrier_of, environment_objects, may_move

_BLOCK_FRAMES = 256  # between chances to cancel
_BACK = PLACES.index("back")


def read_shot(
    stage: Stage,
    source: Source,
    humanoid: Humanoid,
    sample: Sample,
    timeline: Timeline,
    settings: Settings,
    use_keyed_fatigue: bool,
) -> Job[Shot]:
    """Make a shot of sampled poses, with whatever else the scene says about them."""
    longest = replan.longest(timeline, settings)
    shot = bare_shot(source.name, humanoid, sample, timeline, settings)
    shot = replace(shot, warnings=_flips(sample, humanoid))
    running_on = timeline.lengthened(longest) if settings.repeat > 1 else shot.frames

    def frames_for(*last_keys: float) -> Array:
        return keyed_dials.frames_for(shot, settings, max(last_keys, default=-np.inf))

    own = {path: curve for path, curve in source.setting_curves().items() if path.startswith(PATH)}
    frames = frames_for(*(curve.range()[1] for curve in own.values()), *cues.last_frames(settings))
    keyed = {cues.KEY_FRAMES: frames} | {path: keys.evaluate(c, frames) for path, c in own.items()}
    for name, curve in dial_curves(source, settings, use_keyed_fatigue).items():
        values = np.nan_to_num(keys.evaluate(curve, frames_for(curve.range()[1])))
        values = values if np.ptp(values) else np.full(len(values), as_typed(float(values[0])))
        keyed[name] = np.clip(values, *RANGES[name])

    shot = replace(shot, cues=keyed)
    if settings.recovery != "none":
        world, figure = stage.world_at(timeline.frames[0]), shot.take.figure
        if shot.evening is not None:
            world[:3] = shot.evening @ world[:3]
        rest, posed = mapped_rest(shot.evening, shot.humanoid).skeleton, stage.at(shot.frames[0])
        skin = read_skin(stage.armature, rest, world, figure, shot.scale, posed)
        shot = replace(shot, skin=skin)
    return (yield from _with_objects(shot, stage, sample, running_on, settings))


def bare_shot(
    name: str, humanoid: Humanoid, sample: Sample, timeline: Timeline, settings: Settings
) -> Shot:
    """Make a shot of the sampled poses alone, whatever scale they have."""
    scale = sample.evening(humanoid.bones), sample.is_mirrored(humanoid.roles["pelvis"])
    return Shot.of(name, sample.rest_of(humanoid), sample.poses, timeline, settings, *scale)


def _flips(sample: Sample, humanoid: Humanoid) -> tuple[str, ...]:
    """Warn of a bone that is mirrored on some frames only, which no one calibration fits."""
    is_flipping = np.ptp(sample.handedness, axis=0) > 1
    flipping = (b for b, flips in zip(sample.bones, is_flipping, strict=True) if flips)
    if (bone := next((b for b in flipping if b in humanoid.bones), None)) is None:
        return ()
    return (
        f"The scale of '{bone}', or of what carries it, changes sign during the clip, so it tires"
        " wrongly there; bake the mirrored frames as a clip of their own.",
    )


def dial_curves(source: Source, settings: Settings, use_keyed_fatigue: bool) -> dict[str, FCurve]:
    """Find the keys on those of the panel's dials that the settings were read from, by name."""
    paths = {n: dial.path for n in KEYABLE if isinstance(dial := getattr(settings, n), Keyable)}
    if use_keyed_fatigue and not isinstance(settings.fatigue, KeyedDial):
        paths[cues.FATIGUE] = FATIGUE_PATH
    curves = source.setting_curves()
    return {name: curves[path] for name, path in paths.items() if path in curves}


def _with_objects(
    shot: Shot, stage: Stage, sample: Sample, running_on: Array, settings: Settings
) -> Job[Shot]:
    """Add the paths and the shapes of the objects that the settings name, and of those nearby.

    What rides on the character repeats with its laps, and all else moves at `running_on`.
    """
    armature, box = stage.armature, _surroundings_box(shot, settings)
    loads = [find_object(load["object"]) for load in settings.loads if load["object"]]
    names = [*(pin["target"] for pin in settings.pins), settings.look_at]
    named = [*map(find_object, filter(None, names)), *loads]
    around = [item for item in environment_objects(settings.environment) if item != armature]
    carriers = {item: carrier_of(item, armature) for item in (*around, *named)}
    riders = {
        item: _place_of(bone, armature, shot) for item, bone in carriers.items() if bone is not None
    }
    # What is worn elsewhere than on a hand sags with the body, and is in nobody's way.
    solid = [i for i in around if riders.get(i, 0) < _BACK and (may_move(i) or _may_reach(i, box))]
    solid = list(dict.fromkeys([*solid, *loads]))

    followed = list(dict.fromkeys([*named, *filter(may_move, solid)]))
    riding = yield from _paths(stage, [item for item in followed if item in riders], shot.frames)
    others = yield from _paths(stage, [item for item in followed if item not in riders], running_on)
    targets = {name: shot.from_rig(*path) for name, path in (riding | others).items()}
    try:
        shapes = _shapes(shot, stage, solid, targets, box)
    except WindedError as error:
        if settings.environment != "auto":
            raise
        note = f"The scene's meshes were left out. {error}"
        bare = replace(shot, warnings=(*shot.warnings, note))
        alone = replace(settings, environment="none")
        return (yield from _with_objects(bare, stage, sample, running_on, alone))

    world = sample.world[len(shot.lead_in) :]
    floors = [(targets[name][0][: len(world)], targets[name][1][: len(world)]) for name in others]
    if np.ptp(world, axis=0).any():
        floors.append(shot.from_rig(world[:, :3, 3], orientations(world[:, :3])))
    return replace(
        shot,
        targets=targets,
        shapes=shapes,
        riders={item.name: place for item, place in riders.items() if item.name in targets},
        platform=platform_velocity(shot.take, floors),
    )


def _surroundings_box(shot: Shot, settings: Settings) -> Array:
    """Find the corners `(2, 3)` of all that the take can reach, in the scene's metres."""
    take = replan.repeat(shot, settings)[0].take
    joints = shot.to_rig(take.heads, rotation.IDENTITY)[0].reshape(-1, 3).T.copy()
    margin = REACH / shot.scale
    return metres_per_unit() * np.array([joints.min(axis=1) - margin, joints.max(axis=1) + margin])


def _may_reach(item: Object, box: Array) -> bool:
    """Tell cheaply whether a still object could have any surface within `box`."""
    if item.type != "MESH" or item.modifiers or item.is_instancer or not item.visible_get():
        return True
    return bool(
        meets(
            metres_per_unit() * transform_points(np.array(item.bound_box), item.matrix_world), box
        )
    )


def _place_of(bone: str, armature: Object, shot: Shot) -> int:
    """Tell at which of `loads.PLACES` a bone is: on a hand or its forearm, or else elsewhere."""
    own, roles = armature.data.bones.get(bone), shot.humanoid.roles
    above = {each.name for each in (own, *own.parent_recursive)} if own else set()
    sides = (
        side for side, arm in enumerate(ARMS) if above & {roles.get(arm.end), roles[arm.lower]}
    )
    return next(sides, _BACK)


def _shapes(
    shot: Shot, stage: Stage, items: list[Object], paths: dict[str, Path], box: Array
) -> dict[str, Array]:
    """Read objects' triangles in the take's metres, in their own frames if they have `paths`."""
    if not items:
        return {}
    moving = {item for item in items if item.name in paths}
    with stage.hosting(items):
        stage.at(shot.frames[0])
        found = surfaces(stage.depsgraph, moving) | surfaces(
            stage.depsgraph, {*items} - moving, box
        )
    shapes = {}
    for item, triangles in found.items():
        shape = shot.from_rig(triangles / metres_per_unit(), rotation.IDENTITY)[0]
        if path := paths.get(item.name):
            shape = rotation.unrotate(path[1][0], shape - path[0][0])
        shapes[item.name] = shape
    return shapes


def _paths(stage: Stage, items: list[Object], frames: Array) -> Job[dict[str, Path]]:
    """Sample objects' places and rotations while the source plays."""
    is_moving = any(map(may_move, items))
    sampled = frames if is_moving else frames[: bool(items)]
    matrices = np.empty((len(sampled), len(items), 4, 4))
    for start in range(0, len(sampled), _BLOCK_FRAMES):
        with stage.hosting(items):
            for index, frame in enumerate(sampled[start:][:_BLOCK_FRAMES], start):
                stage.at(frame)
                matrices[index] = [
                    item.evaluated_get(stage.depsgraph).matrix_world for item in items
                ]
        yield 1.0
    paths = {}
    for item, own in zip(items, matrices.swapaxes(0, 1), strict=True):
        if not np.isfinite(own).all():
            raise WindedError(
                f"'{item.name}' has no valid place; check its transform and its keys."
            )
        own = np.broadcast_to(own, (len(frames), 4, 4))
        paths[item.name] = own[:, :3, 3], orientations(own[:, :3])
    return paths
