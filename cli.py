"""The command line: one parser for `winded`, `blender -c winded` and `batch.py`.

Results go to stdout and progress to stderr. The exit code is 0 when all went well, 1 when an input
failed, and 2 for a wrong call.
"""

from __future__ import annotations

import sys
from argparse import SUPPRESS, Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOWrapper
from math import inf
from typing import Any, NoReturn

from .core.batch.plan import DEFAULT_NAME
from .core.coach.rules import DIFFICULTIES
from .core.errors import UsageError, WindedError
from .core.fatigue.settings import CHOICES
from .core.version import version

_SHARED_OPTIONS: dict[str, dict[str, Any]] = {
    "--action": {"metavar": "NAME", "help": "(default: the active one)"},
    "--animation-only": {"action": "store_true", "help": "leave the meshes out"},
    "--armature": {"metavar": "NAME", "help": "which character, if there are several"},
    "--json": {"action": "store_true", "help": "print JSON"},
    "--marker-map": {"metavar": "FILE", "help": "for C3D and TRC files with other markers"},
    "--overwrite": {"action": "store_true", "help": "replace outputs that exist"},
    "--picture": {"metavar": "FILE", "help": "draw the graph, as .png or .svg"},
    "--target": {"type": str.lower, "choices": ("unity", "unreal", "none"), "help": "the engine"},
}
_CHARACTER = ("--armature", "--marker-map")
_EXPORT = ("--target", "--animation-only", "--overwrite")


def main(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name, and return its exit code."""
    try:
        options = _parser().parse_args(arguments)
    except SystemExit as leaving:  # argparse has said why; Blender must not see the exception
        return int(leaving.code or 0)
    return _execute(options)


def _execute(options: Namespace) -> int:
    if vars(options).get("target") == "none":  # for a farm's template, which must give a value
        options.target = None
    from .jobs import commands  # after parsing, since loading Blender takes seconds

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name may not fit its code page
    try:
        return commands.run(options)
    except WindedError as error:
        print(f"winded: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("winded: interrupted", file=sys.stderr)
        return 130
    finally:
        sys.stdout.flush()


def run() -> NoReturn:
    """Run the `winded` program, and end the process with its exit code."""
    code = _execute(_parser().parse_args())
    from .scene.leaving import exit_at_once  # which needs Blender, as `--help` does not

    exit_at_once(code)


class _OneValue(Action):
    """An option with one value, which warns when a repeat replaces an earlier value."""

    def __call__(
        self, parser: ArgumentParser, options: Namespace, value: Any, flag: str | None = None
    ) -> None:
        given = vars(options).setdefault("given", {})
        if (earlier := given.get(self.dest, value)) != value:
            if self.dest == "action":
                raise ArgumentError(self, "this command takes one action; run it once for each")
            print(f"warning: {flag} is repeated; {value} replaces {earlier}.", file=sys.stderr)
        given[self.dest] = value
        setattr(options, self.dest, value)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="winded", description="Make characters tire.")
    parser.add_argument("--version", action="version", version=f"winded {version()}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, among: Any = commands) -> ArgumentParser:
        added = among.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        added.register("action", None, _OneValue)
        return added

    demo = command("demo", "write a tired boxer, its film, a chase, and two scenes to direct")
    demo.add_argument("-o", "--output", default="winded_demo", metavar="DIR")
    demo.add_argument("--overwrite", action="store_true", help="replace files that are not its own")

    inspect = command("inspect", "show a file's armatures, actions, bone map, size and rate")
    inspect.add_argument("input", metavar="IN")
    _add_shared(inspect, "--json", "--marker-map")

    convert = command("convert", "write a file in another format")
    convert.add_argument("input", metavar="IN")
    convert.add_argument("-o", "--output", required=True, metavar="OUT")
    convert.add_argument("--action", action="append", metavar="NAME", help="only these actions")
    _add_shared(convert, *_CHARACTER, *_EXPORT)

    _add_bake_options(command("bake", "bake fatigue onto files"))

    merge = command("merge", "join the reports of a bake's shards into one")
    merge.add_argument("reports", nargs="+", metavar="REPORT", help="files, or folders of them")
    merge.add_argument("-o", "--output", required=True, metavar="OUT.json")
    _add_shared(merge, "--overwrite")

    _add_match_options(command("match", "find the preset that tires one clip like another"))

    _add_muscles_options(command("muscles", "measure muscle lines, or add them to a character"))

    graph = command("graph", "build a motion graph, or generate motion from one")
    tasks = graph.add_subparsers(dest="task", required=True, metavar="TASK")
    _add_graph_build_options(command("build", "build a graph from clips", tasks))
    _add_graph_generate_options(command("generate", "generate motion from a graph", tasks))

    _add_direct_options(command("direct", "carry out a script of instructions in a scene"))

    sensors = command("sensors", "train a recognizer of moves, or run one on recordings")
    tasks = sensors.add_subparsers(dest="task", required=True, metavar="TASK")
    _add_sensors_train_options(command("train", "train on labelled recordings", tasks))
    _add_sensors_recognize_options(command("recognize", "name the moves in recordings", tasks))

    coach = command("coach", "script an exercise from a demonstration, or assess a performance")
    tasks = coach.add_subparsers(dest="task", required=True, metavar="TASK")
    _add_coach_script_options(command("script", "suggest a script for a demonstration", tasks))
    _add_coach_assess_options(command("assess", "compare a performance with a script", tasks))

    work = commands.add_parser("work")  # how `bake` starts its workers; not for users
    work.add_argument("folder", help=SUPPRESS)
    work.add_argument("name", help=SUPPRESS)
    return parser


def _add_bake_options(bake: ArgumentParser) -> None:
    add = bake.add_argument
    add("inputs", nargs="+", metavar="IN", help="files, folders or patterns")
    add("-o", "--output", required=True, metavar="OUT", help="a file, or a folder for many")
    add("--fatigue", metavar="F[,F...]", help="levels from 0 to 0.9 (default: 0.3)")
    add("--prior-seconds", metavar="S", help="time already spent repeating the clip (default: 0)")
    add("--build-up", metavar="X", help="how fast fatigue changes in the clip (default: 1)")
    add(
        "--freedom",
        type=str.lower,
        choices=CHOICES["freedom"],
        help="what may change: the pose alone (default), the steps too, or also the timing",
    )
    add("--quality", type=str.lower, choices=CHOICES["quality"], help="(default: standard)")
    add("--preset", metavar="NAME|FILE")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="any setting, as mass=90")
    add("--settings", metavar="FILE", help="overrides, clip by clip")
    add_choice = bake.add_mutually_exclusive_group().add_argument
    add_choice("--action", action="append", metavar="NAME", help="repeat it to bake a set")
    add_choice("--all-actions", action="store_true", help="(default: the active one alone)")
    add("--bone-map", metavar="FILE")
    add("--format", metavar="EXT", help="of the outputs in a folder (default: each input's own)")
    add("--name", default=DEFAULT_NAME, help="of the outputs in a folder (default: %(default)s)")
    _add_shared(bake, *_CHARACTER, *_EXPORT)
    add("--report", metavar="FILE", help="write each input's outcome as JSON")
    add("--preview", metavar="FILE", help="render fresh beside tired, as a .png or an .mp4")
    add(
        "--analysis",
        type=lambda text: text.lower().lstrip("."),
        choices=("csv", "mot", "sto", "png", "svg"),
        help="write loads and fatigue beside each output, as tables or as curves",
    )
    add("--jobs", type=_count, default=1, metavar="N", help="files to bake at once (default: 1)")
    add("--shard", type=_shard, default=(1, 1), metavar="K/N", help="only share K of N, from 1")
    add("--exit-zero", action="store_true", help="exit with 0 even if inputs fail")


def _add_match_options(match: ArgumentParser) -> None:
    add = match.add_argument
    add("fresh", metavar="FRESH")
    add("tired", metavar="TIRED", help="the same activity, tired, on any skeleton")
    add("-o", "--output", required=True, metavar="PRESET.json")
    add("--tired-action", metavar="NAME", help="which action of TIRED, if there are several")
    _add_shared(match, "--action", *_CHARACTER, "--overwrite")


def _add_muscles_options(muscles: ArgumentParser) -> None:
    add = muscles.add_argument
    add("input", metavar="IN")
    add("-o", "--output", required=True, metavar="OUT", help="a .csv of lengths, or a .blend")
    add("--moment-arms", action="store_true", help="write moment arms, not lengths")
    add("--model", metavar="FILE", help="an OpenSim .osim file, in place of the atlas")
    add("--bake", action="store_true", help="bake them, for a .blend, .glb, .gltf or .fbx")
    add("--bulge", type=float, default=0, metavar="X", help="with --bake: swell the skin, 0 to 3")
    add("--readouts", action="store_true", help="with --bake: key values for drivers")
    _add_shared(muscles, "--action", *_CHARACTER, "--overwrite")


def _add_graph_build_options(build: ArgumentParser) -> None:
    add = build.add_argument
    add("clips", nargs="+", metavar="CLIP", help="files, folders or patterns")
    add("-o", "--output", required=True, metavar="GRAPH", help="such as walks.wgraph")
    add("--threshold", type=_positive, default=1, metavar="X", help="more gives more transitions")
    add("--mirror", action="store_true", help="add every clip's mirror image")
    add("--cut", action="store_true", help="cut long takes into segments, each with its state")
    add("--character", metavar="FILE", help="(default: the first clip's skeleton)")
    _add_shared(build, "--armature", "--picture", "--overwrite")


def _add_graph_generate_options(generate: ArgumentParser) -> None:
    add = generate.add_argument
    add("graph", metavar="GRAPH")
    add("-o", "--output", required=True, metavar="OUT", help="a .bvh, .fbx, .glb, .gltf or .blend")
    extent = generate.add_mutually_exclusive_group()
    extent.add_argument("--path", metavar="CSV", help="follow these points: x,y in metres")
    extent.add_argument("--seconds", type=_positive, metavar="S", help="wander for this long")
    add("--states", metavar="A,B,...", help="play these in turn; along a path also walk,run@60%%")
    pace = generate.add_mutually_exclusive_group()
    pace.add_argument("--speed", type=_positive, metavar="M/S", help="along the path")
    pace.add_argument("--duration", type=_positive, metavar="S", help="of the whole path")
    add("--seed", type=_seed, default=0, metavar="N", help="for other choices (default: 0)")
    add("--loop", action="store_true", help="end in the first pose")
    add("--character", metavar="FILE", help="(default: the graph's own skeleton)")
    add("--ground", metavar="NAME", help="walk on this object or collection of --character's file")
    add("--stamina", metavar="PRESET", help="tire, slow and rest: a name, a file, or JSON settings")
    add("--stops", default="auto", metavar="WHERE", help="to rest: auto, never, or as in 0.4,0.8")
    _add_shared(generate, "--armature", "--picture", *_EXPORT)


def _add_direct_options(direct: ArgumentParser) -> None:
    add = direct.add_argument
    add("scene", metavar="SCENE.blend")
    add("script", metavar="SCRIPT.json")
    add("-o", "--output", required=True, metavar="OUT", help="a .blend, .fbx, .glb, .gltf or .bvh")
    add("--graph", metavar="FILE", help="(default: the character's own, or else Winded's)")
    add("--solver", type=str.lower, choices=("realtime", "offline"), default="realtime")
    add("--seed", type=_seed, default=0, metavar="N", help="for other choices (default: 0)")
    add("--ground", metavar="NAME", help="walk on this object or collection")
    add("--allow-programs", action="store_true", help="let the script start the commands in it")
    _add_shared(direct, "--armature", *_EXPORT)


def _add_sensors_train_options(train: ArgumentParser) -> None:
    add = train.add_argument
    add("index", metavar="INDEX.csv", help="columns file and label; also subject, rate, start, end")
    add("-o", "--output", required=True, metavar="MODEL", help="such as moves.wrec")
    add("--rate", type=_positive, metavar="HZ", help="of files that have no times")
    _add_shared(train, "--overwrite")


def _add_sensors_recognize_options(recognize: ArgumentParser) -> None:
    add = recognize.add_argument
    add("model", metavar="MODEL")
    add("recordings", nargs="+", metavar="RECORDING", help="files, zips, folders or patterns")
    add("--rate", type=_positive, metavar="HZ", help="of files with no times (default: as trained)")
    _add_shared(recognize, "--json")


def _add_coach_script_options(script: ArgumentParser) -> None:
    script.add_argument("motion", metavar="DEMO")
    script.add_argument("-o", "--output", required=True, metavar="SCRIPT.json")
    _add_shared(script, "--action", *_CHARACTER, "--overwrite")


def _add_coach_assess_options(assess: ArgumentParser) -> None:
    add = assess.add_argument
    add("script", metavar="SCRIPT.json")
    add("motion", metavar="PERFORMANCE")
    add("--report", metavar="FILE", help="write a report, as .html or .json")
    add("--difficulty", type=str.lower, choices=DIFFICULTIES, default="normal")
    add(
        "--mirror",
        type=str.lower,
        choices=("auto", "yes", "no"),
        default="auto",
        help="whether left and right are swapped (default: either side may do it)",
    )
    _add_shared(assess, "--action", *_CHARACTER, "--json", "--overwrite")


def _add_shared(command: ArgumentParser, *flags: str) -> None:
    for flag in flags:
        command.add_argument(flag, **_SHARED_OPTIONS[flag])


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 256):
        raise ArgumentTypeError(f"'{text}' is not a whole number from 1 to 256")
    return int(text)


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 up")
    return int(text)


def _positive(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < inf:
            return float(text)
    raise ArgumentTypeError(f"'{text}' is not a number above 0, such as 1.5")


def _shard(text: str) -> tuple[int, int]:
    share, _, shares = text.partition("/")
    if not (share.isdecimal() and shares.isdecimal() and 1 <= int(share) <= int(shares)):
        raise ArgumentTypeError(f"'{text}' is not K/N with K from 1 to N, such as 2/8")
    return int(share), int(shares)
