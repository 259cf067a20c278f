"""Bake a rig's muscles into data that plays with Winded absent: lines, readouts and bulges."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.arrays import Array
from ..core.errors import WindedError, unknown
from ..core.fatigue.settings.values import checked_flag, checked_number
from ..core.progress import Job, part
from ..scene.actions import keys
from ..scene.actions.sources import Source, active_action, scene_rate
from ..scene.arguments import wrong_kind
from ..scene.keying import results
from ..scene.muscles import baked_lines, baked_readouts, baked_skin, drawing, poses, shaping, state
from ..scene.muscles.analysis import MuscleShares
from ..scene.muscles.bake_options import MOST_BULGE
from ..scene.muscles.baked_readouts import Readout, property_name
from ..scene.muscles.poses import RigPoses
from ..scene.muscles.properties import has_muscles
from ..scene.muscles.record import RigMuscles
from ..scene.rigs import check_editable
from . import muscle_lines, muscle_shares, muscle_skin, muscles
from .muscle_skin import SolvedSkin

# Each quantity's tooltip, and how far its keys may stray. A closer fit only adds keys.
_QUANTITIES = {
    "stretch": ("The length against that when standing: 0.1 is a tenth longer", 0.002),
    "effort": ("The share of its strength that the muscle pulls with", 0.005),
    "fatigue": ("The share of the muscle's strength that is spent", 0.002),
}
_KEYS_A_SECOND = 4000  # of all readouts, at 72 bytes each: under 3 MB in ten seconds
_LOOSENINGS = 1, 2, 3, 4  # of those tolerances, to keep within that


@dataclass(frozen=True, eq=False)
class BakedMuscles:
    """What a bake of muscles has made."""

    objects: list[Object]
    """The baked lines' objects, then the empty with the readouts, then the meshes that bulge."""
    warnings: list[str]


def bake(
    armature: Object,
    action: Action | str | None = None,
    *,
    lines: bool = True,
    bulge: float = 0,
    readouts: bool | str | Iterable[str] = False,
) -> Job[BakedMuscles]:
    """Bake the muscles through `action`, or what is playing, in place of an earlier bake."""
    lines = checked_flag("lines", lines)
    bulge = checked_number("bulge", float(bulge) if bulge is True else bulge or 0, 0, MOST_BULGE)
    _prepare(armature)
    source = muscles.playing(armature, action)
    settings = muscle_shares.settings_for(armature, source)
    if has_muscles(armature):
        rig = state.current(armature)
    else:
        rig = yield from part(muscles.fit(armature, source, settings.physique), 0.0, 0.1)
    chosen = _chosen_lines(armature, rig, readouts)
    if not (lines or bulge or chosen or is_baked(armature)):
        raise WindedError("There is nothing to bake; ask for lines, a bulge or some readouts.")
    # The bulges go by the atlas's names, which the lines of a loaded model do not have.
    flesh = rig
    if bulge and not muscle_skin.has_all_regions(rig):
        flesh = yield from part(muscles.fit(armature, source, settings.physique), 0.0, 0.1)

    bones = [*rig.tracer.bones, *flesh.tracer.bones]
    bones += [*rig.humanoid(armature).bones, *flesh.humanoid(armature).bones]
    bones += shaping.shaper_of(armature, rig).bones if lines else ()
    needed = tuple(dict.fromkeys(bones))
    sampling = poses.as_played(armature, source, needed, rig.moving, rate=scene_rate())
    posed = yield from part(sampling, 0.1, 0.2)
    shares, solved, skin, keyed = None, None, SolvedSkin([], {}, []), {}
    if chosen or (bulge and flesh is rig) or (lines and muscle_lines.needs_shares(armature)):
        sharing = muscle_shares.shares_through(armature, rig, source, posed, settings)
        shares = yield from part(sharing, 0.2, 0.45)
        keyed = yield from part(_line_readouts(rig, posed, shares, chosen), 0.45, 0.5)
    if lines:
        solved = yield from part(muscle_lines.solve(armature, rig, posed, shares), 0.5, 0.8)
    if bulge:
        given = (posed, shares) if flesh is rig else (replace(posed, placements=None), None)
        solving = muscle_skin.solve(armature, flesh, source, *given, settings, bulge)
        skin = yield from part(solving, 0.8, 1.0)

    if source and action and source.action != active_action(armature):
        results.show(armature, source.action)
    made = _write(armature, source, solved, skin, keyed | skin.readouts)
    warnings = list(skin.warnings)
    if not made:
        warnings.append(f"Nothing was baked, so '{armature.name}' now has no baked muscles.")
    return BakedMuscles(made, warnings)


def is_baked(armature: Object) -> bool:
    parts = baked_lines.objects_of, baked_readouts.holder_of, baked_skin.bulging
    return any(find(armature) for find in parts)


def remove(armature: Object) -> None:
    """Remove all that a bake of muscles has made."""
    _prepare(armature)
    if not is_baked(armature):
        raise WindedError(f"'{armature.name}' has no baked muscles, so there are none to remove.")
    baked_skin.remove(armature)
    baked_readouts.remove(armature)
    baked_lines.remove(armature)
    bpy.context.view_layer.update()


def _write(
    armature: Object,
    source: Source | None,
    lines: baked_lines.BakedLines | None,
    skin: SolvedSkin,
    readouts: dict[str, Readout],
) -> list[Object]:
    """Replace the earlier bake, and list the objects that hold the new one."""
    name, made = source.name if source else armature.name, []
    curves = filter(keys.cycling, source.track.curves) if source and source.track else ()
    laps = {
        each.mode_after for curve in curves for each in curve.modifiers if each.type == "CYCLES"
    }
    if lines:
        made += baked_lines.write(armature, lines, name, laps=laps)
    else:
        baked_lines.remove(armature)
    baked_skin.remove(armature)
    if readouts:
        made.append(holder := baked_readouts.write(armature, readouts, name, is_cyclic=bool(laps)))
        if skin.skins:
            made += baked_skin.write(armature, skin.skins, holder, muscle_skin.REGIONS)
    else:
        baked_readouts.remove(armature)
    bpy.context.view_layer.update()
    return made


def _prepare(armature: Object) -> None:
    muscles.prepare(armature)
    check_editable(armature, "hold baked muscles")
    if not armature.users_scene:
        raise WindedError(f"'{armature.name}' is in no scene; link it to one first.")
    baked_lines.check_not_newer(armature)
    baked_readouts.check_not_newer(armature)
    baked_skin.check_removable(armature)


def _chosen_lines(armature: Object, rig: RigMuscles, readouts: object) -> list[int]:
    """Find the lines that get readouts. A name with no side chooses both."""
    names = rig.muscles.names
    if readouts is None or readouts is False:
        return []
    if readouts is True:
        return drawing.shown_lines(armature, rig).tolist()
    if not isinstance(readouts, Iterable):
        raise wrong_kind(readouts, "a choice of readouts", "give True, or muscles' names")
    chosen = []
    for name in [readouts] if isinstance(readouts, str) else readouts:
        meant = [i for i, own in enumerate(names) if own in (name, f"{name}.L", f"{name}.R")]
        if not meant:
            raise unknown("muscle", name, names)
        chosen += meant
    return sorted(set(chosen))


def _line_readouts(
    rig: RigMuscles, posed: RigPoses, shares: MuscleShares, chosen: list[int]
) -> Job[dict[str, Readout]]:
    stretch = rig.elongation("standing")(rig.tracer.lengths(posed.poses, posed.placements))
    values: Array = np.stack([stretch, *muscle_shares.at_all_frames(shares, posed)])
    most = _KEYS_A_SECOND * max(len(posed.frames) / posed.rate, 10)
    found = {}
    for attempt, looser in enumerate(_LOOSENINGS):
        for done, line in enumerate(chosen):
            for (quantity, (about, slack)), own in zip(_QUANTITIES.items(), values, strict=True):
                points = keys.thinned(posed.frames, own[:, line], looser * slack)
                found[property_name(rig.muscles.names[line], quantity)] = Readout(points, about)
            yield (attempt + done / len(chosen)) / len(_LOOSENINGS)
        if sum(len(readout.points["co"]) for readout in found.values()) <= most:
            break
    return found
