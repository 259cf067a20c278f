"""Fit muscles to a rig, and measure them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.arrays import Array
from ..core.body.model import Physique
from ..core.errors import WindedError, listing
from ..core.fatigue.settings import Settings
from ..core.files import StrPath
from ..core.muscles import edits, storage
from ..core.muscles.atlas import fit_atlas
from ..core.muscles.model import MuscleSet
from ..core.muscles.opensim.fitting import fit_model
from ..core.muscles.opensim.reading import OpenSimModel, is_model, read_model
from ..core.muscles.tracing import blocks
from ..core.progress import Job, part
from ..core.skeleton import stance
from ..scene.actions.sources import Source
from ..scene.muscles import analysis, live, objects, poses, state
from ..scene.muscles.properties import has_muscles
from ..scene.muscles.record import RigMuscles, skin_of
from ..scene.rigs import check_armature, read_humanoid
from .muscle_shares import shares_through

_FITTING_FRAMES = 300  # sampled from a clip: enough to show how the limbs bend
_BLOCK_FRAMES = 96  # between progress reports, so that Esc works


@dataclass(frozen=True)
class AddedMuscles:
    """What adding muscles has to tell a script."""

    warnings: list[str]


@dataclass(frozen=True, eq=False)
class Measurement:
    """The lengths of a rig's muscle lines through a clip."""

    names: list[str]
    lengths: Array
    """Lengths or moment arms in metres, `(frames, names)`."""
    frames: Array
    times: Array
    """Seconds from the first frame."""
    warnings: list[str]


def add(armature: Object, physique: Physique, file: StrPath | None = None) -> Job[list[str]]:
    """Add the atlas, or the set or OpenSim model in `file`, and return the warnings.

    Only a file replaces muscles that are already there.
    """
    prepare(armature)
    if file or not has_muscles(armature):
        objects.check_editable(armature)
    loaded = _read(file) if file else None
    if is_new := not has_muscles(armature):
        rig = yield from part(fit(armature, Source.as_it_plays(armature), physique), 0.0, 0.5)
    else:
        rig = state.current(armature)
    muscles, warnings = rig.muscles, list[str]()
    if isinstance(loaded, OpenSimModel):
        muscles, warnings = yield from part(fit_model(loaded, muscles.binding), 0.5, 1.0)
    elif loaded:
        muscles = edits.rebind(loaded, muscles.binding)
    if is_new:
        objects.install(armature, replace(rig, muscles=muscles))
    elif loaded:
        objects.change(armature, muscles)
    bpy.context.view_layer.update()
    return warnings


def _read(file: StrPath) -> MuscleSet | OpenSimModel:
    if is_model(file):
        return read_model(file)
    loaded = storage.load(file)
    if not loaded.muscles:
        raise WindedError(f"'{file}' holds no muscle; choose another file.")
    return loaded


def remove(armature: Object) -> None:
    prepare(armature)
    if not has_muscles(armature):
        raise WindedError(f"'{armature.name}' has no muscles, so there are none to remove.")
    objects.remove(armature)


def measure(
    armature: Object,
    action: Action | str | None = None,
    *,
    moment_arms: bool = False,
    height: float | None = None,
) -> Job[Measurement]:
    """Measure lengths, or else moment arms. A rig with no muscles is measured with the atlas."""
    prepare(armature)
    source = playing(armature, action)
    if has_muscles(armature):
        rig = state.current(armature)
    else:
        rig = yield from part(fit(armature, source, Physique()), 0.0, 0.1)
    sampling = poses.as_played(armature, source, rig.tracer.bones, rig.moving)
    posed = yield from part(sampling, 0.1, 0.4)
    names = [" / ".join(pair) for pair in rig.solver.columns] if moment_arms else rig.tracer.names
    values, sunk = np.empty((len(posed.frames), len(names))), np.zeros(len(rig.tracer.names), bool)
    for block in blocks(len(values), _BLOCK_FRAMES):
        given = posed.poses[block], posed.placements and posed.placements[block]
        paths = rig.tracer.paths(*given)
        values[block] = rig.solver.moment_arms(*given) if moment_arms else paths.lengths
        sunk |= paths.sunk.any(axis=0)
        yield 0.4 + 0.6 * block.start / len(values)
    values *= rig.muscles.binding.metres * (height or rig.height) / rig.height
    times = np.arange(len(values)) / posed.rate
    return Measurement(list(names), values, posed.frames, times, _sunk_warnings(rig, sunk))


def analyse(armature: Object, settings: Settings) -> Job[None]:
    """Store each line's effort and fatigue through what is playing, for the colours."""
    prepare(armature)
    rig, source = state.current(armature), Source.required(armature)
    bones = tuple(dict.fromkeys([*rig.tracer.bones, *rig.humanoid(armature).bones]))
    posed = yield from part(poses.as_played(armature, source, bones, rig.moving), 0.0, 0.2)
    shares = yield from part(shares_through(armature, rig, source, posed, settings), 0.2, 1.0)
    analysis.write(armature, shares)
    armature.update_tag()


def playing(armature: Object, action: Action | str | None) -> Source | None:
    """Return the source for `action`, or else for what is playing, if anything is."""
    return Source.required(armature, action) if action else Source.as_it_plays(armature)


def prepare(armature: Object) -> None:
    check_armature(armature)
    live.register()
    if has_muscles(armature):
        objects.make_single_user(armature)


def fit(armature: Object, source: Source | None, physique: Physique) -> Job[RigMuscles]:
    roles = dict(read_humanoid(armature).roles)
    humanoid, clip = read_humanoid(armature, roles, np.eye(4)), None
    if source or not stance.rests_standing(humanoid):
        posed = yield from poses.as_played(armature, source, humanoid.bones, (), _FITTING_FRAMES)
        clip = posed.poses
    muscles = fit_atlas(humanoid, clip, physique, skin_of(armature))
    return RigMuscles(muscles, roles, physique.height)


def _sunk_warnings(rig: RigMuscles, sunk: Array) -> list[str]:
    names = [name for name, is_sunk in zip(rig.tracer.names, sunk, strict=True) if is_sunk]
    note = (
        f"A point of {listing(names, 6)} sinks into a cylinder at times, and its wrap fades there;"
        " move the point, or shrink the cylinder."
    )
    return [note] if names else []
