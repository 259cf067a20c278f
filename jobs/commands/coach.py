"""The `coach` commands: suggest a script for a demonstration, or assess a performance."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ...core.coach import assessing, report, suggesting
from ...core.coach.pattern import RATE
from ...core.coach.storage import load, save
from ...core.errors import UsageError
from ...core.progress import finish
from ...core.skeleton.take import Take
from ...scene.io.importing import opening_warnings
from ...scene.sampling.figures import read_take
from .shared import check_output, checking_usage, done, open_character

_MIRROR = {"auto": None, "yes": True, "no": False}


def run(options: Namespace) -> int:
    return _script(options) if options.task == "script" else _assess(options)


def _script(options: Namespace) -> int:
    if Path(options.output).suffix.lower() != ".json":
        raise UsageError(f"'{options.output}' cannot hold a script; end it in .json.")
    check_output(options.output, [options.motion, options.marker_map], overwrite=options.overwrite)
    take, warnings = _read(options)
    name = options.action or Path(options.motion).stem
    save(suggesting.suggest(take, name), options.output)
    return done(options.output, warnings)


def _assess(options: Namespace) -> int:
    if options.report:
        with checking_usage():
            report.checked(options.report)
        inputs = options.script, options.motion, options.marker_map
        check_output(options.report, inputs, overwrite=options.overwrite)
    exercise = load(options.script)
    take, warnings = _read(options)
    found = assessing.assess(exercise, take, options.difficulty, mirror=_MIRROR[options.mirror])
    found = replace(found, warnings=warnings + found.warnings)
    if options.report:
        report.save(found, options.report)
    text = json.dumps(report.to_json(found), indent=2) if options.json else report.to_text(found)
    return done(text, found.warnings)


def _read(options: Namespace) -> tuple[Take, list[str]]:
    armature = open_character(options.motion, options.armature, options.marker_map)
    return finish(read_take(armature, options.action, RATE)).take, opening_warnings(armature)
