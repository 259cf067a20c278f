"""Baking files: each is opened, baked at every level that is asked for, and written."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core import files, ledger
from ...core.batch import stamps, workers
from ...core.batch.plan import EACH, BakeTask, Output, analysis_path, paths_by_action
from ...core.batch.workers import TaskOutcome
from ...core.errors import WindedError
from ...core.fatigue.settings import Settings
from ...core.ledger import Ledger
from ...core.progress import finish
from ...core.version import version
from ...scene.actions.sources import Source, actions_for, bakeable_actions, scene_rate
from ...scene.actions.tracks import find_action
from ...scene.io.exporting import export_file
from ...scene.io.importing import is_exchange_file, opening_warnings
from ...scene.keying import results
from ..analysis import Result
from ..bake import bake
from ..before_after import render_before_after
from ..film import render_side_by_side
from .planning import MAPS
from .shared import is_unstamped_picture, open_character

_RUN_OPTIONS = ("overwrite", "preview", "kept")  # these do not change what an output holds


def run_tasks(tasks: Sequence[BakeTask], jobs: int) -> Iterator[TaskOutcome]:
    """Run the tasks, and yield their outcomes.

    Several tasks go to workers even with one job, so that a crash on one file stops no other.
    """
    if len(tasks) < 2:
        return map(run_task, tasks)
    return workers.run_in_workers(tasks, _worker_command(), jobs)


def _worker_command() -> list[str]:
    if not bpy.app.binary_path:
        return [sys.executable, "-m", str(__package__).rsplit(".", 2)[0], "work"]
    factory = ["--factory-startup"] if bpy.app.factory_startup else []
    blender = [bpy.app.binary_path, "-b", *factory, "-t", "1", "--python-exit-code", "1"]
    return [*blender, "-P", str(Path(__file__).parents[2] / "batch.py"), "--", "work"]


def run_task(task: BakeTask) -> TaskOutcome:
    """Bake one input, and return its outcome, whatever goes wrong.

    The outcome's `files` are all that were read or written, and are not for the report.
    """
    outputs: list[dict[str, Any]] = []
    with Ledger(overwrite=bool(task.options.get("overwrite"))) as passed:
        try:
            outputs.extend(_FileBake(task, passed).run())
        except Exception as error:  # whatever one file does, the others still get their turn
            bug = f"Winded failed on this file ({type(error).__name__}: {error}); please report it."
            message = str(error) if isinstance(error, WindedError) else bug
            outcome, warnings = workers.outcome_of(task, "failed", message), opening_warnings()
        else:
            is_baked = any(output["status"] == "baked" for output in outputs)
            outcome = workers.outcome_of(task, "baked" if is_baked else "skipped")
            warnings = list(dict.fromkeys(w for output in outputs for w in output["warnings"]))
    used = list(map(str, passed.read | passed.written))
    return outcome | {"warnings": warnings, "outputs": outputs, "files": used}


class _FileBake:
    """The bake of one input. Its file is opened only if an output is out of date."""

    def __init__(self, task: BakeTask, passed: Ledger) -> None:
        self.task, self.options, self._ledger = task, task.options, passed
        if Path(task.input).is_dir() or (not Path(task.input).exists() and "*" in task.input):
            raise WindedError(
                f"No file that Winded reads was found for '{task.input}'; check the path."
            )
        self.file = files.readable(task.input)
        maps = {key: files.readable(self.options[key]) for key in MAPS if self.options.get(key)}
        own = {key: v for key, v in self.options.items() if key not in (*_RUN_OPTIONS, *MAPS)}
        contents = {key: files.digest(file) for key, file in (maps | {"": self.file}).items()}
        self.ingredients = (version(), own, self.file.name, contents)
        self._given = set(passed.read)
        self._linked: dict[str, str] = {}
        self._armature: Object | None = None
        self._baked: tuple[Settings, dict[str, Result]] | None = None

    @property
    def armature(self) -> Object:
        if self._armature is None:
            name, marker_map = self.options.get("armature"), self.options.get("marker_map")
            self._armature = open_character(self.file, name, marker_map)
            self._linked = stamps.digests(self._ledger.read - self._given, self.file.parent)
        return self._armature

    def run(self) -> Iterator[dict[str, Any]]:
        for output in self.task.outputs:
            preview = self.options.get("preview") if output is self.task.outputs[-1] else None
            if EACH not in output.path:
                yield self._write(output, None, preview)
                continue
            names = [Source.of(self.armature, action).name for action in self._actions()]
            for name, path in paths_by_action(output.path, names).items():
                ledger.check_no_input(Path(path), map(Path, self.options.get("kept", ())))
                only, is_last = name if names[1:] else None, name == names[-1]
                yield self._write(replace(output, path=path), only, preview if is_last else None)

    def _actions(self) -> list[Action | None]:
        own = bakeable_actions(self.armature)  # first, since this opens the file
        if self.options.get("action"):
            return list(dict.fromkeys(map(find_action, self.options["action"])))
        # An exporter may leave a file's only action unassigned.
        if self.options.get("all_actions") or (
            len(own) == 1 and not Source.as_it_plays(self.armature)
        ):
            return [*own] or [None]
        return [None]

    def _write(self, output: Output, only: str | None, preview: str | None) -> dict[str, Any]:
        """Skip one output, or bake and write it with its analyses and its preview.

        `only` names its action, if the task's actions go to a file each.
        """
        path, made_from = Path(output.path), stamps.recipe(self.ingredients, output.settings, only)
        pictures = [Path(preview)] if preview else []
        if not self._ledger.overwrite:
            earlier = stamps.current_outcome(path, made_from, self.file.parent)
            if earlier and all(
                stamps.current_outcome(file, made_from, self.file.parent) is not None
                for file in (*self._analysis_paths(path, earlier["actions"]), *pictures)
            ):
                return earlier | {"path": str(path), "status": "skipped"}
        self._check_replaceable(path, *pictures)
        settings = Settings().updated(output.settings)
        made = self._bake(settings, only, path)
        actions, outcome = [result.action for result in made], self._summary(made, settings)
        analyses = self._analysis_paths(path, outcome["actions"])
        self._check_replaceable(path, *pictures, *analyses)  # its libraries are known now
        stamping = partial(stamps.stamping, made_from=made_from, read=self._linked)
        for file, result in zip(analyses, made, strict=False):
            with stamping(file, outcome={}):
                result.export(file)
        for file in pictures:
            with stamping(file, outcome={}):
                render = (
                    render_side_by_side if file.suffix.lower() == ".mp4" else render_before_after
                )
                finish(render(self.armature, made[0], file, self.options.get("bone_map")))
        with stamping(path, outcome=outcome):
            style = {k: self.options[k] for k in ("target", "animation_only") if k in self.options}
            is_whole = is_exchange_file(self.file)
            takes = actions if only else actions + self._poses(path)
            lacking = export_file(self.armature, path, takes, whole_scene=is_whole, **style)
            outcome["warnings"] += lacking
        if path.suffix.lower() == ".blend":
            self._armature = self._baked = None  # a .blend keeps everything, so each starts afresh
        return outcome | {"path": str(path), "status": "baked"}

    def _poses(self, output: Path) -> list[Action]:
        """List the single poses that go along with all of an exchange file's actions."""
        is_whole = self.options.get("all_actions") and not self.options.get("action")
        if not (is_whole and is_exchange_file(self.file) and is_exchange_file(output)):
            return []
        moving = bakeable_actions(self.armature)
        return [action for action in actions_for(self.armature) if action not in moving]

    def _check_replaceable(self, *outputs: Path) -> None:
        for file in outputs:
            ledger.check_no_input(file)
            if not (self._ledger.overwrite or is_unstamped_picture(file)):
                stamps.check_replaceable(file)

    def _analysis_paths(self, output: Path, actions: list[str]) -> list[Path]:
        suffix = self.options.get("analysis")
        names = actions if actions[1:] else [None]
        return [analysis_path(output, suffix, name) for name in names] if suffix else []

    def _bake(self, settings: Settings, only: str | None, path: Path) -> list[Result]:
        armature, is_scene = self.armature, self.file.suffix.lower() == ".blend"
        # An exchange file's only take is known by the file's name, whatever the exporter called it.
        is_lone_take = not is_scene and len(actions_for(armature)) == 1
        name = results.default_name(self.file.stem) if is_lone_take else None
        # Clips that go to a file each must still share their poses, so all are baked at once.
        # A .blend would keep them all, so it gets its own alone.
        is_apart = only and path.suffix.lower() == ".blend"
        if self._baked is None or self._baked[0] != settings:
            actions = [find_action(only)] if only and is_apart else self._actions()
            names = [Source.of(armature, action).name for action in actions]
            bone_map = self.options.get("bone_map")
            baked = finish(bake(armature, actions, settings, name=name, bone_map=bone_map))
            self._baked = settings, dict(zip(names, baked, strict=True))
        return [self._baked[1][only]] if only else list(self._baked[1].values())

    def _summary(self, made: list[Result], settings: Settings) -> dict[str, Any]:
        notes = [f"{r.action.name}: {w}" if made[1:] else w for r in made for w in r.warnings]
        return {
            "fatigue": settings.fatigue,
            "quality": made[0].quality,
            "actions": [result.action.name for result in made],
            "speed": round(made[0].speed, 4),
            "results": list(map(_timing_of, made)),
            "warnings": [*opening_warnings(self.armature), *notes],
        }


def _timing_of(result: Result) -> dict[str, Any]:
    """Describe a result for the report. Times are in seconds, since exported takes start at 0."""
    first, rate = result._timing.first_frame, scene_rate()
    return {
        "action": result.action.name,
        "speed": round(result.speed, 4),
        "events": [
            {"type": kind, "frame": frame, "time": round((frame - first) / rate, 4)}
            for kind, frame in result.events
        ],
    }
