"""Winded's public functions. They are documented in `docs/scripting.md`.

Bad input raises `WindedError`, and leaves the scene as it was.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .core import progress as _progress
from .core.body.model import Physique as _Physique
from .core.director import registering as _registering
from .core.director.changes import Attach, Detach, Move
from .core.director.pins import Pin
from .core.director.unit import Step, Unit
from .core.errors import WindedError
from .core.fatigue.settings import checked_levels as _checked_levels
from .core.fatigue.settings import default as _default
from .core.sensors import training as _training
from .jobs import bake as _bake
from .jobs import coach as _coach
from .jobs import director as _director
from .jobs import driving as _driving
from .jobs import graph as _graph
from .jobs import graph_motion as _graph_motion
from .jobs import handles as _handles
from .jobs import muscles as _muscles
from .jobs import retarget as _retarget
from .jobs import settings as _settings
from .scene import rigs as _rigs
from .scene.graph import clips as _clips
from .scene.io import c3d as _c3d
from .scene.io import exporting as _exporting
from .scene.io import importing as _importing

if TYPE_CHECKING:
    from bpy.types import Action, Object
    from numpy.typing import ArrayLike, NDArray

    from .core.files import StrPath
    from .core.formats.c3d_plates import ForcePlate
    from .jobs.graph import MotionGraph
    from .jobs.handles import Assessment, Exercise, Recognizer
    from .scene.graph.clips import GivenClip
    from .scene.keying.takes import KeyedMotion

    State = str | Mapping[str, float]

__all__ = [
    "Attach",
    "Detach",
    "Move",
    "Pin",
    "Step",
    "Unit",
    "WindedError",
    "add_muscles",
    "assess_exercise",
    "bake_exercise",
    "bake_fatigue",
    "bake_fatigue_set",
    "build_graph",
    "direct",
    "drive",
    "export_motion",
    "follow_path",
    "generate_motion",
    "import_motion",
    "load_exercise",
    "load_graph",
    "load_recognizer",
    "map_rig",
    "measure_muscles",
    "read_force_plates",
    "register_unit",
    "retarget",
    "script_exercise",
    "train_recognizer",
    "virtual_sensors",
]


def import_motion(
    path: StrPath,
    *,
    marker_map: StrPath | Mapping[str, Any] | None = None,
    unit: float | None = None,
    up_axis: str = "auto",
) -> Object:
    """Import a file, and return its armature: upright, human-sized and at its true duration.

    The keywords are for C3D files: `unit` is the metres in one of the file's units.
    """
    return _importing.import_file(path, marker_map=marker_map, unit=unit, up_axis=up_axis)[0]


def read_force_plates(action: Action) -> list[ForcePlate]:
    """The force plates that were recorded with an action imported from a C3D file."""
    return _c3d.read_force_plates(action)


def export_motion(
    armature: Object,
    path: StrPath,
    *,
    action: Action | str | None = None,
    target: str | None = None,
    animation_only: bool = False,
) -> None:
    """Write the armature and one action, in the format that the path's suffix names.

    `target` is `unity` or `unreal`, and `animation_only` leaves the meshes out.
    """
    _exporting.export_file(armature, path, [action], target=target, animation_only=animation_only)


def map_rig(armature: Object) -> dict[str, str]:
    """The bone for each role: as edited in the panel, or else as detected."""
    return dict(_rigs.read_humanoid(_rigs.check_armature(armature)).roles)


def bake_fatigue(
    armature: Object,
    action: Action | str | None = None,
    *,
    fatigue: float = _default("fatigue"),
    prior_seconds: float = _default("prior_seconds"),
    build_up: float = _default("build_up"),
    quality: str = _default("quality"),
    lambdas: Mapping[str, float] | None = None,
    frame_range: tuple[float, float] | None = None,
    legs: float = _default("legs"),
    balance: float = _default("balance"),
    slump: float = _default("slump"),
    breath: float = _default("breath"),
    tremor: float = _default("tremor"),
    pins: Iterable[Any] = _default("pins"),
    loads: Iterable[Any] = _default("loads"),
    influence: Mapping[str, Any] | None = None,
    grip: str | bool = _default("grip"),
    contacts: float = _default("contacts"),
    seed: int = _default("seed"),
    loop: str | bool = _default("loop"),
    repeat: int = _default("repeat"),
    rest_every: int = _default("rest_every"),
    rest_seconds: float = _default("rest_seconds"),
    slowing: float = _default("slowing"),
    after: _bake.Result | Action | str | None = None,
    name: str | None = None,
    output: str = _default("output"),
    keys: str = _default("keys"),
    readouts: str = _default("readouts"),
    preset: StrPath | None = None,
    use_panel: bool = False,
    height: float = _default("height"),
    mass: float = _default("mass"),
    sex: str = _default("sex"),
    strength: float = _default("strength"),
    up_axis: str = _default("up_axis"),
    tolerance: float = _default("tolerance"),
    blend_seconds: float = _default("blend_seconds"),
    bone_map: StrPath | Mapping[str, str] | None = None,
) -> _bake.Result:
    """Make a tired version of `action`, or of what is playing, and assign it to the armature.

    An argument that is given wins over the preset, and that over the default. With `use_panel`,
    the panel's values take the place of the defaults. The result has `.action` and `.warnings`.
    """
    given = _settings.given_settings(locals())
    if isinstance(action, list | tuple):
        raise WindedError("bake_fatigue takes one action; give a list to bake_fatigue_set.")
    return bake_fatigue_set(
        armature,
        [action],
        after=after,
        name=name,
        preset=preset,
        use_panel=use_panel,
        bone_map=bone_map,
        **given,
    )[0]


def bake_fatigue_set(
    armature: Object,
    actions: Iterable[Action | str | None] | Action | str | None = None,
    *,
    levels: Sequence[float] = (),
    after: _bake.Result | Action | str | None = None,
    name: str | None = None,
    preset: StrPath | None = None,
    use_panel: bool = False,
    bone_map: StrPath | Mapping[str, str] | None = None,
    **settings: Any,
) -> list[_bake.Result]:
    """Bake `actions` together, so that those which start or end in one pose still do.

    Each is baked at each of `levels` of fatigue, if any are given, and the results come by action
    and then by level. The other settings are those of `bake_fatigue`.
    """
    resolved = _settings.resolve(armature, settings, preset, use_panel=use_panel)
    is_many = isinstance(actions, Iterable) and not isinstance(actions, str)
    if after is None and use_panel:
        after = armature.winded.after
    baking = _bake.bake(
        armature,
        list(actions) if is_many else [actions],  # type: ignore[arg-type]
        resolved,
        name=name,
        bone_map=bone_map,
        use_keyed_fatigue=use_panel and not preset and "fatigue" not in settings,
        levels=_checked_levels(levels),
        after=after.action if isinstance(after, _bake.Result) else after,
    )
    return _progress.finish(baking)


def add_muscles(armature: Object) -> None:
    """Fit the atlas of muscle lines to the rig. Muscles that it already has stay as they are."""
    _progress.finish(_muscles.add(armature, _Physique()))


def measure_muscles(armature: Object, action: Action | str | None = None) -> _muscles.Measurement:
    """Each line's length through `action`, or through what is playing, or else in the pose shown.

    The result has `.names`, `.lengths` `(frames, lines)` in metres, `.frames`, `.times` and
    `.warnings`. A rig with no muscles is measured with the atlas, and is not given any.
    """
    return _progress.finish(_muscles.measure(armature, action))


def retarget(
    source: Object | StrPath,
    armature: Object,
    action: Action | str | None = None,
    *,
    name: str | None = None,
) -> KeyedMotion:
    """Copy the motion of another armature, or of a file, onto `armature` as a new action.

    `action` is the source's. The result has `.action` and `.warnings`.
    """
    return _progress.finish(_retarget.retarget(source, armature, action, name=name))


def build_graph(
    armature: Object, clips: GivenClip | Iterable[GivenClip], *, threshold: float = 1.0
) -> MotionGraph:
    """Build a motion graph from files, folders and actions. The scene is not changed.

    A clip can also be a dict of `clip` and any of `action`, `name`, `state`, `trim`, `mirror` and
    `cut`. A higher `threshold` allows more transitions. `.warnings` says what was left out.
    """
    _rigs.check_armature(armature)
    return _progress.finish(_graph.build(armature, _clips.clip_sources(clips), threshold))


def load_graph(path: StrPath | Object) -> MotionGraph:
    """Read a graph's file. Given an armature, return the graph that is stored with it."""
    return _graph.load(path)


def follow_path(
    armature: Object,
    graph: MotionGraph,
    path: Object | ArrayLike | StrPath,
    *,
    speed: float | None = None,
    duration: float | None = None,
    states: State | Sequence[State | tuple[float, State]] | None = None,
    frame_start: int | None = None,
    seed: int = 0,
    loop: bool = False,
    name: str | None = None,
) -> KeyedMotion:
    """Move along a curve object, `(n, 2)` ground points in metres, or a CSV file of those.

    `states` are spread evenly along it, or given as `(share of the path, state)`. A state is a
    name, or `{variant: weight}` for a blend. The result has `.action` and `.warnings`.
    """
    return _progress.finish(_graph_motion.follow_path(**locals()))


def generate_motion(
    armature: Object,
    graph: MotionGraph,
    *,
    states: State | Sequence[State] | None = None,
    seconds: float | None = None,
    seed: int = 0,
    target: Object | ArrayLike | None = None,
    heading: Object | float | None = None,
    speed: float | None = None,
    duration: float | None = None,
    loop: bool = False,
    frame_start: int | None = None,
    name: str | None = None,
) -> KeyedMotion:
    """From where the armature stands, play `states` in turn, wander, or go to `target` and stop.

    `heading`, `speed` and `duration` apply to a target. The result has `.action` and `.warnings`.
    """
    return _progress.finish(_graph_motion.generate_motion(**locals()))


def direct(
    armature: Object,
    instructions: Sequence[Mapping[str, Any]] | StrPath,
    *,
    graph: MotionGraph | StrPath | None = None,
    solver: str = "realtime",
    seed: int = 0,
    frame_start: int | None = None,
    name: str | None = None,
    allow_programs: bool = False,
) -> _director.Performance:
    """Carry out a list of instructions, or a script's file, and key the character and its props.

    With no `graph` it walks by the armature's own, or else by Winded's. `solver` is `realtime` or
    `offline`. A `process` instruction starts its program only with `allow_programs`. The result
    has `.action`, `.warnings`, `.events` (each with `.id`, `.type`, `.frame`) and `.prop_actions`.
    """
    return _progress.finish(_director.direct(**locals()))


def register_unit(unit_class: type[Unit]) -> type[Unit]:
    """Let instructions name this unit's `type`: see `docs/units.md`. It can decorate the class."""
    _registering.register(unit_class)
    return unit_class


def train_recognizer(
    recordings: Iterable[ArrayLike], labels: Iterable[str], *, rate: float
) -> Recognizer:
    """Learn moves from takes `(samples, 4, 3)`, in m/s² with gravity, at `rate` samples a second.

    The sensors are left arm, right arm, left leg and right leg, and a lost one is NaN. The result
    has `.classify(recording)`, `.probabilities(recording)`, `.confusion` and `.save(path)`.
    """
    return _handles.Recognizer(_progress.finish(_training.train(recordings, labels, rate=rate)))


def load_recognizer(path: StrPath | Object) -> Recognizer:
    """Read a recognizer's file. Given an armature, return the one that is stored with it."""
    return _handles.Recognizer(_driving.load_recognizer(path))


def virtual_sensors(
    armature: Object, action: Action | str | None = None, *, rate: float = 30.0
) -> NDArray[Any]:
    """The recording that sensors on the wrists and ankles would make, at `rate` a second."""
    return _progress.finish(_driving.virtual_sensors(armature, action, rate))


def drive(
    armature: Object,
    recognizer: Recognizer | StrPath,
    recording: ArrayLike | StrPath | Sequence[StrPath | None],
    *,
    rate: float | None = None,
    graph: MotionGraph | StrPath | None = None,
    frame_start: int | None = None,
    name: str | None = None,
) -> _driving.Driven:
    """Recognise the moves in a recording or its files, and play them through a motion graph.

    `rate` is by default the files' own, or the recognizer's. With no `graph` it uses the
    armature's own, or else Winded's. The result has `.action`, `.warnings` and `.moves` (each with
    `.label`, `.probability`, and `.start` and `.end` in seconds).
    """
    return _progress.finish(_driving.drive(**locals()))


def script_exercise(armature: Object, action: Action | str | None = None) -> Exercise:
    """Suggest the key postures, important joints and tolerances of one demonstrated repetition.

    The script works on any rig, and has `.name`, `.postures` and `.save(path)`.
    """
    return _handles.Exercise(_progress.finish(_coach.suggest(armature, action)))


def load_exercise(path: StrPath | Object) -> Exercise:
    """Read a script's file. Given an armature, return the script that is stored with it."""
    return _handles.Exercise(_coach.load(path))


def assess_exercise(
    script: Exercise | StrPath,
    armature: Object,
    action: Action | str | None = None,
    *,
    difficulty: str = "normal",
    mirror: bool | None = None,
) -> Assessment:
    """Compare a performance with a script, at `easy`, `normal` or `hard`. The scene is not changed.

    `mirror` says whether left and right are swapped; by default either will do. The result has
    `.score` from 0 to 1, `.count`, `.repetitions`, `.tempo`, `.joints`, `.hints`, `.endurance`,
    `.warnings` and `.save(path)`.
    """
    assessing = _coach.assess(script, armature, action, difficulty, mirror)
    return _handles.Assessment(_progress.finish(assessing))


def bake_exercise(
    script: Exercise | StrPath,
    armature: Object,
    *,
    repetitions: int = 1,
    mirror: bool = False,
    base: Action | str | None = None,
    name: str | None = None,
) -> KeyedMotion:
    """Key a script as a new action, in which the armature is the coach.

    What the exercise does not use keeps the `base` posture: `standing`, `seated`, or an action's
    first pose. The result has `.action` and `.warnings`.
    """
    return _progress.finish(_coach.bake(**locals()))
