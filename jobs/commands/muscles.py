"""The `muscles` command: write a table of muscle lengths, or a .blend with muscle lines."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import bpy

from ...core.body.model import Physique
from ...core.errors import UsageError
from ...core.formats.series import write_table
from ...core.progress import finish
from ...scene.actions import nla
from ...scene.io.exporting import export_file
from ...scene.io.importing import fit_scene_to, opening_warnings
from ...scene.sampling.stage import clear_leftovers
from .. import muscles
from .shared import check_output, done, open_character


def run(options: Namespace) -> int:
    output = Path(options.output)
    _check(output, options)
    armature = open_character(options.input, options.armature, options.marker_map)
    if output.suffix.lower() == ".csv":
        found = finish(muscles.measure(armature, options.action, moment_arms=options.moment_arms))
        write_table(output, found.frames, found.times, found.names, found.lengths)
        return done(options.output, opening_warnings(armature) + found.warnings)
    if options.action and (chosen := muscles.playing(armature, options.action)):
        clear_leftovers(armature, chosen.track)
        nla.play(nla.animation_data(armature), chosen.track)
        fit_scene_to(armature)
    finish(muscles.add(armature, Physique()))
    armature.winded_muscles.show_tubes = True  # which a Blender without Winded shows too
    bpy.context.view_layer.update()
    export_file(armature, output)
    return done(options.output, opening_warnings(armature))


def _check(output: Path, options: Namespace) -> None:
    if output.suffix.lower() not in (".csv", ".blend"):
        raise UsageError(f"'{output.name}' cannot hold muscles; write a .csv or a .blend.")
    if options.moment_arms and output.suffix.lower() != ".csv":
        raise UsageError(f"Moment arms go in a table, not in '{output.name}'; write a .csv.")
    check_output(output, [options.input], overwrite=options.overwrite)
