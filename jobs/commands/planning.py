"""Turning the `bake` command's options into tasks, all checked before any file is opened."""

from __future__ import annotations

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from ...core import ledger
from ...core.batch import plan
from ...core.batch.plan import BakeTask, Input, Output
from ...core.errors import WindedError
from ...core.fatigue.settings import Settings
from ...core.fatigue.settings.conflicts import check_together
from ...core.files import expanded
from ...core.formats.bone_maps import BONE_MAP
from ...core.formats.gltf import parts
from ...scene.io import exporting, importing
from ..settings import resolve

MAPS = ("bone_map", "marker_map")
_SETTING_OPTIONS = ("prior_seconds", "build_up", "freedom", "quality")
_SOURCE_OPTIONS = ("armature", "action", "all_actions", *MAPS)
_OUTPUT_OPTIONS = ("target", "animation_only", "analysis", "overwrite")


def plan_bake(options: Namespace) -> tuple[list[BakeTask], list[str]]:
    """Return this shard's tasks, and warnings of overrides that match no input."""
    plan.check_name(options.name)
    if options.bone_map:
        BONE_MAP.read(options.bone_map)
    if options.preview and Path(options.preview).suffix.lower() not in (".png", ".mp4"):
        raise WindedError(f"The preview '{options.preview}' must be a .png or an .mp4 file.")
    overrides = plan.OVERRIDES.read(options.settings) if options.settings else {}
    inputs = plan.find_inputs(options.inputs, importing.SUFFIXES, expanded(options.output))
    tasks = [_task(clip, options, overrides, is_alone=len(inputs) == 1) for clip in inputs]
    named = [task.options[key] for task in tasks for key in MAPS if task.options[key]]
    read = {*ledger.all_read(), *map(expanded, named)}
    read.update(part for clip in inputs for part in parts(clip.path))
    plan.check_collisions(tasks, read, expanded(options.report) if options.report else None)
    kept = {path.resolve() for path in (*read, *(clip.path for clip in inputs))}
    for task in tasks:
        task.options["kept"] = plan.paths_at_risk(task, kept)
    unused = [key for key in overrides if not any(plan.matches(clip, key) for clip in inputs)]
    share, shares = options.shard
    mine = sorted(tasks, key=lambda task: task.input)[share - 1 :: shares] if shares > 1 else tasks
    return mine, [f"'{pattern}' in '{options.settings}' matches no input." for pattern in unused]


def _task(
    clip: Input, options: Namespace, overrides: dict[str, Any], *, is_alone: bool
) -> BakeTask:
    changes, own = plan.overrides_for(clip, overrides)
    for key in own.keys() & {"bone_map", "marker_map", "preset"}:
        beside = expanded(options.settings).parent / own[key]  # paths are the settings file's own
        own[key] = str(beside) if beside.is_file() else own[key]
    preset = own.pop("preset", options.preset)
    levels = [
        resolve(None, _given_settings(options) | level, preset).updated(changes)
        for level in _levels(options.fatigue)
    ]
    task_options = {key: getattr(options, key) for key in _SOURCE_OPTIONS + _OUTPUT_OPTIONS} | own
    task_options |= {key: task_options[key] or None for key in MAPS}  # an empty name is no map
    chosen = task_options["action"] or []
    task_options["action"] = [chosen] if isinstance(chosen, str) else list(dict.fromkeys(chosen))
    is_set = options.all_actions or len(task_options["action"]) > 1
    outputs: list[Output] = []
    for settings in levels:
        check_together(settings)
        output = Output(_output_path(clip, options, settings, is_set), settings.as_dict())
        outputs += [output] if output not in outputs else []  # an override can make levels alike
    if options.preview:
        preview = expanded(options.preview)
        name = f"{preview.stem}_{clip.path.stem}{preview.suffix}"
        own_preview = preview.parent / clip.subfolder / name
        task_options["preview"] = str(preview if is_alone else own_preview)
    return BakeTask(str(clip.path), outputs, task_options)


def _given_settings(options: Namespace) -> dict[str, Any]:
    given = {}
    for assignment in options.set:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise WindedError(f"--set takes NAME=VALUE, such as mass=90, not '{assignment}'.")
        given[name] = value
    flags = {name: getattr(options, name) for name in _SETTING_OPTIONS}
    return given | {name: value for name, value in flags.items() if value is not None}


def _levels(fatigue: str | None) -> list[dict[str, Any]]:
    if not fatigue:
        return [{}]
    if re.fullmatch(r"0,[1-9]\d*", fatigue.strip()):
        raise WindedError(
            f"--fatigue {fatigue} reads as two levels; write it as {fatigue.replace(',', '.')}."
        )
    return [{"fatigue": level} for level in re.split(r"[,;\s]+", fatigue.strip(" ,;"))]


def _output_path(clip: Input, options: Namespace, settings: Settings, is_set: bool) -> str:
    path = expanded(options.output)
    suffix = "." + options.format.lower().lstrip(".") if options.format else None
    is_folder = (
        path.is_dir()
        or options.output.endswith(("/", "\\"))
        or not re.fullmatch(r"\.[A-Za-z]\w{1,4}", path.suffix)
    )
    if is_folder:
        # An input of no known kind is its own failure, and no reason to refuse the whole call.
        suffix = suffix or (None if clip.path.suffix.lower() in importing.SUFFIXES else ".glb")
        path = Path(plan.output_path(clip, path, options.name, suffix, settings))
    elif suffix not in (None, path.suffix.lower()):
        raise WindedError(
            f"--format {options.format} does not match the output '{path.name}'; leave one out."
        )
    if is_set and path.suffix.lower() == ".bvh" and plan.EACH not in path.name:
        path = path.with_stem(f"{path.stem}_{plan.EACH}")  # a BVH file holds only one
    exporting.check_request(path, options.target)
    return str(path)
