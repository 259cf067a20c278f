"""Winded's public functions, for scripts. `docs/scripting.md` has examples.

Files      import_motion, export_motion, read_force_plates
Rigs       map_rig, retarget
Fatigue    bake_fatigue, bake_fatigue_set, catch_breath, match_fatigue
Muscles    add_muscles, measure_muscles, bake_muscles, remove_baked_muscles
Graph      build_graph, load_graph, follow_path, generate_motion
Director   direct, register_unit
Sensors    train_recognizer, load_recognizer, virtual_sensors, drive
Coach      script_exercise, load_exercise, assess_exercise, bake_exercise

`armature` is an armature object. `action` is an action or its name, and None means what is playing.
A function that makes animation assigns it to the armature, and returns a result with `.action` and
`.warnings`; its `name` argument names that action. A second result of the same name replaces the
first, unless that has been edited or is in other use.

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
from .core.fatigue.solve import breather as _breather
from .core.sensors import training as _training
from .jobs import analysis as _analysis
from .jobs import bake as _bake
from .jobs import coach as _coach
from .jobs import director as _director
from .jobs import driving as _driving
from .jobs import graph as _graph
from .jobs import graph_motion as _graph_motion
from .jobs import handles as _handles
from .jobs import matching as _matching
from .jobs import muscle_bake as _muscle_bake
from .jobs import muscles as _muscles
from .jobs import retarget as _retarget
from .jobs import settings as _settings
from .scene import rigs as _rigs
from .scene.graph import clips as _clips
from .scene.io import c3d as _c3d
from .scene.io import exporting as _exporting
from .scene.io import importing as _importing
from .scene.io import sets as _sets

if TYPE_CHECKING:
    from bpy.types import Action, Collection, Object
    from numpy.typing import ArrayLike, NDArray

    from .core.fatigue.matching.report import Match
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
    "bake_muscles",
    "build_graph",
    "catch_breath",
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
    "match_fatigue",
    "measure_muscles",
    "read_force_plates",
    "register_unit",
    "remove_baked_muscles",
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

    It reads BVH, FBX, glTF, VRM, .blend, C3D, TRC and Kinect files. Keywords are for C3D and TRC:

    marker_map   Names the markers of an unknown set: a JSON file, or a dict.
    unit         The metres in one of the file's units. By default, as the file says.
    up_axis      The file's up axis, such as "Y" or "-Z". "auto" detects it.
    """
    return _importing.import_file(path, marker_map=marker_map, unit=unit, up_axis=up_axis)[0]


def read_force_plates(action: Action) -> list[ForcePlate]:
    """Return the force plates that were recorded with an action imported from a C3D file.

    Each has `.force`, `.moment`, `.centre_of_pressure`, `.corners` and `.rate`: see `docs/c3d.md`.
    """
    return _c3d.read_force_plates(action)


def export_motion(
    armature: Object,
    path: StrPath,
    *,
    action: Action | str | Sequence[Action | str] | None = None,
    target: str | None = None,
    animation_only: bool = False,
) -> list[str]:
    """Write the armature and its motion to a .fbx, .glb, .gltf, .bvh or .blend file.

    path             Its suffix chooses the format.
    action           The action to write. By default, what is playing. A list gives the takes of one
                     file, or a file each if the path holds `{action}`.
    target           "unity" or "unreal", to follow that engine's conventions.
    animation_only   Leaves the meshes out.

    It returns warnings that name what the file could not keep.
    """
    style: dict[str, Any] = {"target": target, "animation_only": animation_only}
    if isinstance(action, Sequence) and not isinstance(action, str):
        return _sets.export_set(armature, path, _sets.by_name(action), **style)[1]
    return _exporting.export_file(armature, path, [action], **style)


def map_rig(armature: Object) -> dict[str, str]:
    """Return the bone's name for each role, such as "pelvis" or "hand.L".

    The map is the one edited in the Bone Map panel, or else is detected.
    """
    return dict(_rigs.read_humanoid(_rigs.check_armature(armature)).roles)


def bake_fatigue(
    armature: Object,
    action: Action | str | None = None,
    *,
    fatigue: float | Mapping[float, float] = _default("fatigue"),
    prior_seconds: float = _default("prior_seconds"),
    build_up: float = _default("build_up"),
    quality: str = _default("quality"),
    lambdas: Mapping[str, float] | None = None,
    frame_range: tuple[float, float] | None = None,
    legs: float | Mapping[float, float] = _default("legs"),
    balance: float = _default("balance"),
    slump: float | Mapping[float, float] = _default("slump"),
    breath: float | Mapping[float, float] = _default("breath"),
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
    after: _analysis.Result | Action | str | None = None,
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
    gaze: float | Mapping[float, float] = _default("gaze"),
    look_at: Object | str | None = None,
    aim: float | Mapping[float, float] = _default("aim"),
    posture: Action | str = _default("posture"),  # noqa: B008
    sway: float | Mapping[float, float] = _default("sway"),
    law: str = _default("law"),
    environment: Collection | Object | str | Iterable[Any] = _default("environment"),  # noqa: B008
    freedom: str = _default("freedom"),
    stride: float | Mapping[float, float] = _default("stride"),
    timing: float | Mapping[float, float] = _default("timing"),
    stumbles: Iterable[float] | float | str = _default("stumbles"),
    recovery: Action | str = _default("recovery"),  # noqa: B008
    keep_edits: bool = _default("keep_edits"),
    mouth: str | None = None,
    mouth_open: float = _default("mouth_open"),
    step_width: float = _default("step_width"),
    head_drop: float = _default("head_drop"),
    ignore: Iterable[Any] | float | str = _default("ignore"),
) -> _analysis.Result:
    """Make a tired version of `action`, or of what is playing, and assign it to the armature.

    The source action stays as it is. `docs/fatigue.md` explains each setting, and gives its range.

    How tired      fatigue (the share of strength that is gone, 0 to 0.9), prior_seconds, build_up,
                   lambdas (as in {"elbow.L": 0.5}), posture (which may be your own tired pose)
    What changes   freedom: the "pose" alone, the "steps" too, or in "full" also the timing;
                   stride, step_width, timing, stumbles (frames of the source, or "auto"):
                   `docs/gait.md`
    What is kept   gaze, look_at (an object or its name), aim, ignore (frames or ranges of the
                   source, as in [40, (60, 80)], whose strikes and supports do not count)
    Effects        legs, balance, slump, head_drop, breath, sway, tremor, seed;
                   mouth (a jaw bone or a shape key, by name, for the breath to open), mouth_open
    Props          loads (as in [{"mass": 15, "at": "hands"}]), pins (as in ["hand.R"]), influence
                   (as in {"arm.R": 0.2}), grip, contacts, environment: `docs/props.md`
    Length         loop, repeat, rest_every, rest_seconds, slowing: `docs/loops.md`;
                   recovery (in those rests): `docs/recovery.md`; frame_range, blend_seconds
    Body           height (m), mass (kg), sex, strength, up_axis
    Output         quality, law, output, keys, tolerance, readouts; keep_edits (carries what was
                   changed in the earlier result into this one): `docs/polish.md`

    fatigue, slump, breath, legs, gaze, aim, stride, sway and timing also take keys, at the source's
    frames, as in {1: 0, 60: 0.6}.

    These are no settings:

    after       An earlier result, or its action, whose last fatigue this one starts with.
    name        The new action's name. By default, the source's with "_tired".
    preset      A preset's name or file. It wins over the defaults; arguments win over it.
    use_panel   Use the Fatigue panel's values and keys in place of the defaults.
    bone_map    The bone for each role, as a dict or a JSON file. By default, `map_rig`'s.

    The result has `.action`, `.warnings` and `.quality`; `.speed` in m/s, `.time_map` (the source's
    frame for each of its own) and `.events` (each with `.type` and `.frame`); and the analysis:
    `.joints`, `.times`, the arrays `.load`, `.fatigue` and `.capacity` `(times, joints)`,
    `.time_to_exhaustion` in seconds by joint, and `.export(path)`.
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
    after: _analysis.Result | Action | str | None = None,
    name: str | None = None,
    preset: StrPath | None = None,
    use_panel: bool = False,
    bone_map: StrPath | Mapping[str, str] | None = None,
    **settings: Any,
) -> list[_analysis.Result]:
    """Bake several actions together, so that those which start or end in one pose still do.

    actions   A list of actions or their names, or just one. By default, what is playing.
    levels    Values of `fatigue`, such as [0, 0.3, 0.6]. Each action is baked at each of them.

    The other arguments are those of `bake_fatigue`. It returns a list of that function's results,
    by action and then by level.
    """
    resolved = _settings.resolve(armature, settings, preset, use_panel=use_panel)
    is_many = isinstance(actions, Iterable) and not isinstance(actions, str)
    baking = _bake.bake(
        armature,
        list(actions) if is_many else [actions],  # type: ignore[arg-type]
        resolved,
        name=name,
        bone_map=bone_map,
        use_keyed_fatigue=use_panel and not preset and "fatigue" not in settings,
        levels=_checked_levels(levels),
        after=_earlier(armature, after, use_panel),
    )
    return _progress.finish(baking)


def _earlier(
    armature: Object, after: _analysis.Result | Action | str | None, use_panel: bool
) -> Action | str | None:
    """Choose the action whose last fatigue a bake starts with."""
    if after is None and use_panel:
        return armature.winded.after
    return after.action if isinstance(after, _analysis.Result) else after


def catch_breath(
    armature: Object,
    action: Action | str | None = None,
    *,
    frame: float | None = None,
    seconds: float = _breather.USUAL_SECONDS,
    recovery: Action | str = _default("recovery", "auto"),  # noqa: B008
    parts: bool = False,
    after: _analysis.Result | Action | str | None = None,
    name: str | None = None,
    preset: StrPath | None = None,
    use_panel: bool = False,
    bone_map: StrPath | Mapping[str, str] | None = None,
    **settings: Any,
) -> _analysis.Result:
    """Bake at the freedom "full" with one rest, in which the character stops, recovers and goes on.

    frame      The source's frame at which it stops. By default, after the source's end.
    seconds    How long it stands, between braking and going on.
    recovery   "auto", "hands_on_knees", "hands_on_hips", "hands_on_head", "kneel", "none", or an
               action or its name.
    parts      Also makes an entry, a seamless loop and an exit, as the result's `.parts`.

    The other arguments and the result are those of `bake_fatigue`. See `docs/recovery.md`.
    """
    if isinstance(action, list | tuple):
        raise WindedError("catch_breath takes one action; call it for each.")
    breather = _breather.Breather.checked(frame, seconds, parts)
    given = settings | _settings.given_settings({"recovery": recovery})
    given = {key: value for key, value in given.items() if value is not None}
    resolved = _settings.for_a_breather(armature, given, preset, use_panel=use_panel)
    baking = _bake.bake(
        armature,
        [action],
        resolved,
        name=name,
        bone_map=bone_map,
        use_keyed_fatigue=use_panel and not preset and "fatigue" not in given,
        after=_earlier(armature, after, use_panel),
        breather=breather,
    )
    return _progress.finish(baking)[0]


def match_fatigue(
    armature: Object, reference: Object | Action | StrPath, action: Action | str | None = None
) -> Match:
    """Find the settings that make `action`, or what is playing, move like a tired `reference`.

    reference   The same activity, tired, on any skeleton: a file, an action or its name, or an
                armature that plays it.

    It returns a dict of settings for `bake_fatigue`, and leaves the scene and the panel as they
    were. The dict also has `.closeness` from 0 to 1, `.warnings`, `.table()` and `.measures` (each
    with `.name`, `.unit`, `.fresh`, `.reference`, `.matched` and `.is_reached`). See
    `docs/matching.md`.
    """
    return _progress.finish(_matching.match(armature, reference, action))


def add_muscles(armature: Object, *, model: StrPath | None = None) -> _muscles.AddedMuscles:
    """Fit the atlas of muscle lines to the rig. Muscles that it already has stay as they are.

    model   An OpenSim .osim file. Its muscles are scaled to the rig, and replace any that it has.

    The result has `.warnings`, which name what of the model is approximated or left out.
    """
    return _muscles.AddedMuscles(_progress.finish(_muscles.add(armature, _Physique(), model)))


def measure_muscles(armature: Object, action: Action | str | None = None) -> _muscles.Measurement:
    """Measure the length of each muscle line through `action`, or through what is playing.

    If nothing plays, it measures the pose that is shown. A rig with no muscles is measured with the
    atlas, and is not given any.

    The result has `.names`, `.lengths` `(frames, lines)` in metres, `.frames`, `.times` and
    `.warnings`.
    """
    return _progress.finish(_muscles.measure(armature, action))


def bake_muscles(
    armature: Object,
    action: Action | str | None = None,
    *,
    lines: bool = True,
    bulge: float = 0,
    readouts: bool | str | Iterable[str] = False,
) -> _muscle_bake.BakedMuscles:
    """Bake the muscles through `action`, or what is playing, into data that needs no Winded.

    lines      Bakes the lines that the panel shows, with their colours.
    bulge      From 0 to 3: how far the large muscles swell the skin, by shape keys. 1 is lifelike.
               The skin also gets the attributes `muscle_effort` and `muscle_fatigue`.
    readouts   Keys each line's stretch, effort and fatigue as custom properties of an empty: True
               for the lines that the panel shows, or their names.

    It replaces the rig's earlier bake. A rig with no muscles is baked with the atlas, and is not
    given any. The result has `.objects` and `.warnings`. See `docs/muscle-baking.md`.
    """
    return _progress.finish(_muscle_bake.bake(**locals()))


def remove_baked_muscles(armature: Object) -> None:
    """Remove all that `bake_muscles` has made, and leave the skin as it was before."""
    _muscle_bake.remove(armature)


def retarget(
    source: Object | StrPath,
    armature: Object,
    action: Action | str | None = None,
    *,
    name: str | None = None,
) -> KeyedMotion:
    """Copy the motion of another armature, or of a file, onto `armature` as a new action.

    source   An armature object, or a file that `import_motion` reads.
    action   The source's action. By default, the one that it plays.

    The result has `.action`, `.frame_range` and `.warnings`.
    """
    return _progress.finish(_retarget.retarget(source, armature, action, name=name))


def build_graph(
    armature: Object, clips: GivenClip | Iterable[GivenClip], *, threshold: float = 1.0
) -> MotionGraph:
    """Build a motion graph for the armature from clips. The scene is not changed.

    clips       Files, folders, patterns, and actions or their names. A clip can also be a dict of
                `clip` and any of `action`, `name`, `state`, `trim`, `mirror` and `cut`.
    threshold   A higher one allows more transitions.

    The graph has `.states`, `.warnings` (what was left out), `.changed_clips()`, `.save(path)`,
    `.save_picture(path)`, `.store(armature)` and `.train_recognizer()`.
    """
    _rigs.check_armature(armature)
    return _progress.finish(_graph.build(armature, _clips.clip_sources(clips), threshold))


def load_graph(path: StrPath | Object) -> MotionGraph:
    """Read a motion graph from a file, or return the one that is stored with an armature."""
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
    ground: Object | Collection | str | None = None,
    stamina: Mapping[str, Any] | StrPath | None = None,
    stops: str | Sequence[float] = "auto",
) -> _graph_motion.GeneratedMotion:
    """Key a new action that moves the character along a path, with clips from `graph`.

    path          A curve object, `(n, 2)` ground points in metres, or a CSV file of those.
    speed         In metres a second. By default, the clips' own pace.
    duration      In seconds, in place of `speed`.
    states        What to play: spread evenly, or each as `(share of the path, state)`. A state is
                  a name, or `{variant: weight}` for a blend.
    frame_start   The first frame: 1 by default.
    seed          The same seed gives the same motion.
    loop          Makes the last pose the first. The path must be closed.
    ground        An object or a collection, or its name, whose slopes and stairs are walked on.
    stamina       A dict of a bake's settings, or a preset's name. The character then tires as it
                  goes, slows down from `speed`, and rests. It takes no `duration` and no `loop`.
    stops         Where it may rest: "auto", "never", or at shares of the path.

    The result has `.action`, `.frame_range`, `.warnings`, and the `.events` of its stamina.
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
    ground: Object | Collection | str | None = None,
    stamina: Mapping[str, Any] | StrPath | None = None,
    stops: str | Sequence[float] = "auto",
) -> _graph_motion.GeneratedMotion:
    """Key a new action from `graph` that plays states in turn, wanders, or goes to a target.

    It starts where the armature stands.

    states        What to play in turn. A state is a name, or `{variant: weight}` for a blend.
    seconds       How long to wander, or how long `states` last.
    target        An object, or `(x, y)` in metres, to go to and stop at.
    heading       How to face there: as an object does, or in radians about Z, where 0 faces -Y.
    speed         In metres a second, to the target.
    duration      In seconds, in place of `speed`.

    `loop` makes the last pose the first, and `seed`, `frame_start`, `ground`, `stamina`, `stops`
    and the result are as in `follow_path`.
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
    ground: Object | Collection | str | None = None,
) -> _director.Performance:
    """Carry out instructions, and key the character and its props.

    instructions     A list such as [{"type": "pick_up", "target": "Cube"}], or a script's file.
                     `docs/director.md` lists the types and their keys.
    graph            The motion graph to walk with. By default the armature's, or else Winded's.
    solver           "realtime" or "offline".
    seed             The same seed gives the same motion.
    frame_start      The action's first frame.
    allow_programs   Lets a `process` instruction start its program.
    ground           An object or a collection, or its name, whose slopes and stairs are walked on.

    The result has `.action`, `.frame_range`, `.warnings`, `.events` (each with `.id`, `.type` and
    `.frame`), and `.prop_actions` by the objects' names.
    """
    return _progress.finish(_director.direct(**locals()))


def register_unit(unit_class: type[Unit]) -> type[Unit]:
    """Register a `Unit` subclass, so that instructions can name its `type`.

    It returns the class, and so works as a decorator. See `docs/units.md`.
    """
    _registering.register(unit_class)
    return unit_class


def train_recognizer(
    recordings: Iterable[ArrayLike], labels: Iterable[str], *, rate: float
) -> Recognizer:
    """Train a recognizer of moves on labelled recordings of four accelerometers.

    recordings   Arrays `(samples, 4, 3)` in m/s², with gravity. The sensors are left arm, right
                 arm, left leg and right leg, and a lost one is NaN.
    labels       The move in each recording.
    rate         Samples a second.

    The result has `.classify(recording)`, `.probabilities(recording)`, `.labels`, `.rate`,
    `.confusion`, `.cross_validated` and `.save(path)`.
    """
    return _handles.Recognizer(_progress.finish(_training.train(recordings, labels, rate=rate)))


def load_recognizer(path: StrPath | Object) -> Recognizer:
    """Read a recognizer from a file, or return the one that is stored with an armature."""
    return _handles.Recognizer(_driving.load_recognizer(path))


def virtual_sensors(
    armature: Object, action: Action | str | None = None, *, rate: float = 30.0
) -> NDArray[Any]:
    """Simulate what accelerometers on the wrists and ankles would record during an action.

    It returns a recording as `train_recognizer` takes them, at `rate` samples a second.
    """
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
    """Recognise the moves in a recording, and key them as a new action from a motion graph.

    recognizer    A recognizer, or its file.
    recording     An array as for `train_recognizer`, its file, or a list of a file for each limb.
    rate          Samples a second: of an array, by default the recognizer's, or of files that have
                  no times.
    graph         A motion graph, or its file. By default the armature's, or else Winded's.
    frame_start   The action's first frame.

    The result has `.action`, `.frame_range`, `.warnings` and `.moves` (each with `.label`,
    `.probability`, and `.start` and `.end` in seconds).
    """
    return _progress.finish(_driving.drive(**locals()))


def script_exercise(armature: Object, action: Action | str | None = None) -> Exercise:
    """Make an exercise script from an action that demonstrates one repetition.

    It suggests the key postures, their important joints and tolerances. The script works on any
    rig, and has `.name`, `.postures` and `.save(path)`.
    """
    return _handles.Exercise(_progress.finish(_coach.suggest(armature, action)))


def load_exercise(path: StrPath | Object) -> Exercise:
    """Read an exercise script from a file, or return the one that is stored with an armature."""
    return _handles.Exercise(_coach.load(path))


def assess_exercise(
    script: Exercise | StrPath,
    armature: Object,
    action: Action | str | None = None,
    *,
    difficulty: str = "normal",
    mirror: bool | None = None,
) -> Assessment:
    """Score a performance of an exercise against its script. The scene is not changed.

    script       An exercise script, or its file.
    action       The performance. By default, what the armature is playing.
    difficulty   "easy", "normal" or "hard".
    mirror       Whether left and right are swapped. By default either will do.

    The result has `.score` from 0 to 1, `.count`, `.repetitions`, `.tempo`, `.is_mirrored`,
    `.joints`, `.hints`, `.endurance`, `.warnings` and `.save(path)`.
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
    """Key an exercise script as a new action, in which the armature is the coach.

    script        An exercise script, or its file.
    repetitions   How many times the coach does it.
    mirror        Swaps left and right.
    base          The posture of what the exercise does not use: "standing", "seated", or an
                  action, whose first pose is kept. By default, the script's own.

    The result has `.action`, `.frame_range` and `.warnings`.
    """
    return _progress.finish(_coach.bake(**locals()))
