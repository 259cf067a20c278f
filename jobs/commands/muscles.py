"""The `muscles` command: write a table of muscle lengths, or a character with muscles."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import bpy

from ...core.body.model import Physique
from ...core.errors import UsageError, listing
from ...core.fatigue.settings.values import checked_number
from ...core.formats.series import write_table
from ...core.progress import finish
from ...scene.actions import nla
from ...scene.io.exporting import export_file
from ...scene.io.importing import fit_scene_to, opening_warnings
from ...scene.muscles.bake_options import MOST_BULGE
from ...scene.sampling.stage import clear_leftovers
from .. import muscle_bake, muscles
from .shared import check_output, checking_usage, done, open_character, warn

_BAKED = (".blend", ".glb", ".gltf", ".fbx")


def run(options: Namespace) -> int:
    output = Path(options.output)
    _check(output, options)
    armature = open_character(options.input, options.armature, options.marker_map)
    warnings, is_table = opening_warnings(armature), output.suffix.lower() == ".csv"
    if options.action and not is_table and (chosen := muscles.playing(armature, options.action)):
        clear_leftovers(armature, chosen.track)
        nla.play(nla.animation_data(armature), chosen.track)
        fit_scene_to(armature)
    if options.model or not (is_table or options.bake):
        warnings = warnings + finish(muscles.add(armature, Physique(), options.model))
    if is_table:
        found = finish(muscles.measure(armature, options.action, moment_arms=options.moment_arms))
        write_table(output, found.frames, found.times, found.names, found.lengths)
        return done(options.output, warnings + found.warnings)
    if options.bake:
        baking = muscle_bake.bake(armature, bulge=options.bulge, readouts=options.readouts)
        warnings = warnings + finish(baking).warnings
    else:
        armature.winded_muscles.show_tubes = True  # which a Blender without Winded shows too
    bpy.context.view_layer.update()
    warn(export_file(armature, output))
    return done(options.output, warnings)


def _check(output: Path, options: Namespace) -> None:
    suffix = output.suffix.lower()
    if options.bake and suffix not in _BAKED:
        raise UsageError(f"'{output.name}' cannot hold baked muscles; write {listing(_BAKED)}.")
    if not options.bake and suffix not in (".csv", ".blend"):
        other = ", or add --bake" if suffix in _BAKED else ""
        raise UsageError(f"'{output.name}' cannot hold muscles; write a .csv or a .blend{other}.")
    if (options.bulge or options.readouts) and not options.bake:
        raise UsageError("Bulges and readouts are baked; add --bake.")
    if options.readouts and suffix != ".blend":
        raise UsageError(f"Readouts are for drivers, which '{output.name}' lacks; write a .blend.")
    if options.moment_arms and suffix != ".csv":
        raise UsageError(f"Moment arms go in a table, not in '{output.name}'; write a .csv.")
    with checking_usage():
        checked_number("--bulge", options.bulge, 0, MOST_BULGE)
    check_output(output, [options.input, options.model], overwrite=options.overwrite)
