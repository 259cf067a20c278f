"""Work out how a character's skin shows its muscles' work. It changes nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Action, Object

from ..core.arrays import Array
from ..core.errors import listing
from ..core.fatigue.pose import secondary_motion
from ..core.fatigue.recovery.beats import Beats
from ..core.fatigue.recovery.holding import HEAVE
from ..core.fatigue.recovery.rests import KNEEL, KNEES, Rest
from ..core.fatigue.settings import Settings
from ..core.fatigue.solve.history import History
from ..core.fatigue.solve.kinetics import RATE
from ..core.muscles import bulges
from ..core.muscles.model import Binding
from ..core.progress import Job, part
from ..core.skeleton.skeleton import Skeleton
from ..scene.actions import keys
from ..scene.actions.sources import Source
from ..scene.display import histories
from ..scene.drawing.meshes import matrix_on, skin_weights
from ..scene.muscles import baked_heat, baked_skin
from ..scene.muscles.analysis import MuscleShares
from ..scene.muscles.baked_readouts import Readout, property_name
from ..scene.muscles.baked_skin import SkinBulges
from ..scene.muscles.poses import RigPoses
from ..scene.muscles.record import RigMuscles
from ..scene.sampling.stage import presented
from ..scene.storage.timing import timing_of
from . import muscle_shares

REGIONS = [region.name for region in bulges.REGIONS]

_TOLERANCE = 0.01  # of a key's range, which moves the skin by a fifth of a millimetre
_LEAST_MOVE = 5e-4  # metres: a shape key that moves no vertex further is left out
_FULL_DEPTH = 0.45  # the breath's depth at which the chest heaves three quarters of the way


@dataclass(frozen=True, eq=False)
class SolvedSkin:
    """The bulges of each mesh, and the readouts that drive them."""

    skins: list[SkinBulges]
    readouts: dict[str, Readout]
    warnings: list[str]


def has_all_regions(rig: RigMuscles) -> bool:
    """Tell whether a set has the atlas's lines for every bulge, which a loaded one may not."""
    return all(bulges.lines_of(region, rig.muscles) for region in bulges.REGIONS)


def solve(
    armature: Object,
    rig: RigMuscles,
    source: Source | None,
    posed: RigPoses,
    shares: MuscleShares | None,
    settings: Settings,
    amount: float,
) -> Job[SolvedSkin]:
    """Shape the bulges, `amount` times their usual size, and key them through `posed`."""
    items, warnings = baked_skin.choose(armature)
    skeleton, binding = rig.humanoid(armature).skeleton, rig.muscles.binding
    breath = _breath(source, posed.frames, settings)
    regions = [*bulges.REGIONS, *([] if breath is None else [bulges.BREATH])]
    skins, read = [], []
    for item in items:
        vertices = baked_skin.rest_vertices(item, armature)
        read.append((vertices, _limb_shares(item, armature, binding, skeleton, vertices)))
        yield 0.0
    whole = map(np.concatenate, zip(*read, strict=True))
    middles = bulges.limb_middles(binding, skeleton, *whole) if read else {}
    for done, (item, (vertices, owned)) in enumerate(zip(items, read, strict=True)):
        to_mesh = np.linalg.pinv(np.array(matrix_on(armature, item))[:3, :3]).T
        moves, covers = {}, []
        for step, region in enumerate(regions):
            move, cover = bulges.shape(region, binding, skeleton, vertices, owned, middles)
            if np.abs(move).max() * binding.metres > _LEAST_MOVE:
                moves[region.name] = (amount * move @ to_mesh).astype("f4")
            covers.append(cover.astype("f4"))
            yield (done + step / len(regions)) / len(items) / 2
        if moves:
            skins.append(SkinBulges(item, moves, np.column_stack(covers[: len(REGIONS)])))
    if not skins:
        none = f"'{armature.name}' has no skin that can bulge; bind a mesh to it with weights."
        return SolvedSkin([], {}, warnings or [none])
    if bare := [name for name in REGIONS if not any(name in skin.moves for skin in skins)]:
        warnings.append(f"No vertex swells for {listing(bare, 6)}; add edge loops there.")

    if shares is None:
        sharing = muscle_shares.shares_through(armature, rig, source, posed, settings)
        shares = yield from part(sharing, 0.5, 1.0)
    efforts, spent = muscle_shares.at_all_frames(shares, posed)
    rest = bulges.rest_state(rig.solver, skeleton, replace(settings.physique, height=rig.height))
    lengths = rig.tracer.lengths(posed.poses, posed.placements)
    values = {"bulge": bulges.swelling(rig.muscles, lengths, efforts, rest, posed.rate)}
    for quantity, own in zip(baked_heat.QUANTITIES, (efforts, spent), strict=True):
        values[f"skin {quantity}"] = bulges.by_region(rig.muscles, own)
    columns = {
        property_name(name, quantity): column
        for quantity, own in values.items()
        for name, column in zip(REGIONS, own.T, strict=True)
    }
    if breath is not None:
        columns[property_name(bulges.BREATH.name, "bulge")] = breath
    readouts = {
        name: Readout(keys.thinned(posed.frames, column, _TOLERANCE), "What the skin shows")
        for name, column in columns.items()
    }
    return SolvedSkin(skins, readouts, warnings)


def _limb_shares(
    item: Object, armature: Object, binding: Binding, skeleton: Skeleton, vertices: Array
) -> Array:
    """Sum each vertex's weights over each of `bulges.LIMBS`, to a total of 1."""
    bones = [b.name for b in armature.data.bones if b.use_deform and b.name in item.vertex_groups]
    shares = np.zeros((len(vertices), len(bulges.LIMBS)))
    weights = skin_weights(item, bones, np.arange(len(vertices)))
    for bone, own in zip(bones, weights.T, strict=True):
        if own.any():
            shares[:, bulges.limb_of(binding, skeleton, bone, own @ vertices / own.sum())] += own
    totals = shares.sum(axis=1, keepdims=True)
    return shares / np.where(totals > 0, totals, 1)


def _breath(source: Source | None, frames: Array, settings: Settings) -> Array | None:
    """Find how far the chest is filled from 0 to 1, if `source` is a result that breathes."""
    if source is None or (result := muscle_shares.result_in(source)) is None:
        return None
    with presented(source, with_layers=True):
        history = histories.read(source.armature)
    if history is None or not settings.breath:
        return None
    # A loop's exertion is steady, and its breaths fit into a lap.
    is_loop = settings.loop != "off" and not np.ptp(history.exertion) and not settings.rest_every
    period = history.times[-1] / settings.repeat if is_loop else None
    lungs = secondary_motion.lungs(history.exertion, period)
    filled = secondary_motion.depth_of(1 - history.capacity, history.exertion) * (lungs + 1) / 2
    for rest in _rests(result, history, settings):
        beats = Beats.of(rest, RATE, len(filled), settings.seed)
        panting = HEAVE * beats.depth * (beats.swell + 1) / 2
        filled[beats.rows] += beats.body * (panting - filled[beats.rows])
    return np.interp(frames, history.frames, np.tanh(settings.breath * filled / _FULL_DEPTH))


def _rests(result: Action, history: History, settings: Settings) -> list[Rest]:
    """List a result's rests with a recovery, by the rows of its history."""
    if settings.recovery == "none" or (timing := timing_of(result)) is None:
        return []
    marks = [event.frame for event in timing.events if event.type in ("rest", "resume")]
    rows = np.interp([*marks, np.inf], history.frames, np.arange(len(history.frames))).round()
    kind = KNEEL if settings.recovery == KNEEL else KNEES
    spans = zip(rows[::2], rows[1::2], strict=False)
    return [Rest(start, stop, (stop - start) / RATE, kind) for start, stop in spans if stop > start]
