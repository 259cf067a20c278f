"""What a bake and the preview share: sample the scene once, and solve as often as dials move."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..core import signals
from ..core.arrays import Array
from ..core.body.model import Physique
from ..core.fatigue.loops import shared_poses
from ..core.fatigue.loops.seamless import Loop
from ..core.fatigue.pose.sag import Sag
from ..core.fatigue.restore import hands
from ..core.fatigue.restore.pins import misses
from ..core.fatigue.settings import RANGES, Settings
from ..core.fatigue.solve import chain, replan
from ..core.fatigue.solve.chain import Outcome
from ..core.fatigue.solve.conditions import Conditions
from ..core.fatigue.solve.kinetics import Kinetics
from ..core.fatigue.solve.shot import Staging
from ..core.motion.cycles import Cycle
from ..core.motion.displacement import Displacement
from ..core.progress import Job, in_turn, part
from ..core.skeleton.humanoid import Humanoid
from ..core.skeleton.links import Links, upper_body, whole_body
from ..core.skeleton.performance import Performance
from ..core.skeleton.skeleton import Poses
from ..scene.actions import keys
from ..scene.actions.sources import Source, Timeline
from ..scene.display.slicing import in_slices
from ..scene.keying.posing import sample_controls
from ..scene.rigs import GivenBoneMap, read_humanoid
from ..scene.sampling.pins_and_loads import read_staging
from ..scene.sampling.stage import Stage


@dataclass(frozen=True, eq=False)
class Sampled:
    """All that a solve needs of the scene, as plain data. Arrays are at the timeline's frames."""

    humanoid: Humanoid
    poses: Poses
    timeline: Timeline
    staging: Staging
    floor: Array | None = None
    """The keys on Fatigue."""
    _studies: dict[tuple[Physique, str, bytes], tuple[Performance, Kinetics]] = field(
        default_factory=dict, init=False, repr=False
    )
    _loops: dict[Kinetics, Loop] = field(default_factory=dict, init=False, repr=False)

    def studied(self, settings: Settings) -> tuple[Performance, Kinetics]:
        """Kept until the body or its loads change, since no other setting bears on them."""
        masses = self.staging.masses(settings)
        body = settings.physique, settings.up_axis, b"" if masses is None else masses.tobytes()
        if body not in self._studies:
            performance = Performance.of(self.humanoid, self.poses, self.timeline.rate, *body[:2])
            carried = None if masses is None else masses[performance.skipped :]
            self._studies.clear()
            self._studies[body] = performance, Kinetics.of(performance, carried)
        return self._studies[body]

    def loop(self, study: Kinetics, settings: Settings, conditions: Conditions) -> Loop | None:
        """None unless the result is to be one. A range's ends, and a take's, lead nowhere."""
        timeline = self.timeline
        is_whole = timeline.cycle_frames is None and not (timeline.cuts_start or timeline.cuts_end)
        if settings.loop == "off" or not is_whole:
            return None
        if study not in self._loops:
            self._loops.clear()
            self._loops[study] = Loop(study, Cycle.of(study.source))
        loop = self._loops[study]
        is_wanted = settings.loop == "on" or loop.is_meant(settings, conditions, timeline.is_cyclic)
        return loop if is_wanted else None


@dataclass(frozen=True)
class Solved:
    performance: Performance
    outcome: Outcome
    """From the first frame that the performance does not skip."""
    displacement: Displacement
    """At all of the timeline's frames, like `delay`."""
    is_loop: bool
    delay: Array | None
    """How much longer each frame is to take, as a share. None without Slowing."""
    joins: Sequence[shared_poses.Join] = ()


def links_of(humanoid: Humanoid, settings: Settings) -> Links:
    return whole_body(humanoid) if settings.moves_legs else upper_body(humanoid)


def sample(
    source: Source,
    settings: Settings,
    bone_map: GivenBoneMap = None,
    *,
    use_keyed_fatigue: bool = False,
    also: Iterable[str] = (),
) -> Job[Sampled]:
    """For those who key nothing. The poses hold the body's bones, and `also`."""
    timeline = source.timeline(settings.frame_range)

    def read(stage: Stage) -> Job[Sampled]:
        humanoid = read_humanoid(source.armature, bone_map, stage.world_at(timeline.frames[0]))
        poses = (yield from sample_controls(stage, humanoid, [], timeline.frames, also)).poses
        gathering = gather(stage, source, humanoid, poses, timeline, settings, use_keyed_fatigue)
        return (yield from gathering)

    return in_slices(source, read)


def gather(
    stage: Stage,
    source: Source,
    humanoid: Humanoid,
    poses: Poses,
    timeline: Timeline,
    settings: Settings,
    use_keyed_fatigue: bool,
) -> Job[Sampled]:
    """The poses, with whatever else the scene says about them. Every sample is made here."""
    floor = None
    if use_keyed_fatigue and (curve := source.fatigue_curve()):
        keyed = keys.evaluate(curve, timeline.key_times(curve.range()[1]))
        floor = np.clip(np.nan_to_num(keyed), *RANGES["fatigue"])
    staging = yield from read_staging(stage, source, timeline, settings)
    return Sampled(humanoid, poses, timeline, staging, floor)


def solve(sampled: Sampled, settings: Settings, start: Array | None = None) -> Job[Solved]:
    """It does not touch Blender. `start` is the fatigue that an earlier action left."""
    return (yield from solve_set([sampled], settings, start))[0]


def solve_set(
    clips: Sequence[Sampled], settings: Settings, start: Array | None = None
) -> Job[list[Solved]]:
    """Such that those which start or end in one pose still do."""
    tiring = in_turn([_tire(sampled, settings, start) for sampled in clips])
    tired = yield from part(tiring, 0.0, 0.7)
    sags: list[tuple[Sag, list[shared_poses.Join]]] = [(each.clip.sag, []) for each in tired]
    if len(clips) > 1 and settings.frame_range is None:
        sags = shared_poses.joined([each.clip for each in tired])
    rows = zip(clips, tired, sags, strict=True)
    placing = in_turn([_displaced(clip, each, sag, settings) for clip, each, (sag, _) in rows])
    solved = yield from part(placing, 0.7, 1.0)
    for index, (each, (sag, joins)) in enumerate(zip(tired, sags, strict=True)):
        if not joins and (cycle := each.clip.cycle) and cycle.frames < len(sag):
            joins = [shared_poses.Join(cycle.frames, index, 0)]
        solved[index] = replace(solved[index], joins=joins)
    return solved


class _Tired(NamedTuple):
    clip: shared_poses.TiredClip
    outcome: Outcome
    delay: Array | None


def _tire(sampled: Sampled, settings: Settings, start: Array | None) -> Job[_Tired]:
    (performance, study), timeline = sampled.studied(settings), sampled.timeline
    yield 0.0
    take = slice(performance.skipped, None)
    floor = None if sampled.floor is None else sampled.floor[take]
    influence = sampled.staging[take].influence(settings)
    conditions = Conditions(floor, influence, start, resting=timeline.resting)
    loop = None if performance.skipped else sampled.loop(study, settings, conditions)
    if loop is None:
        outcome = yield from chain.tire(study, settings, conditions)
        delay = replan.delays(outcome) if settings.slowing else None
    else:
        played_on = yield from loop.tire(settings, conditions)
        outcome = loop.lap_of(played_on, settings)
        delay = loop.delays(played_on) if settings.slowing else None
    shown = _blend(timeline, settings.blend_seconds)[take]
    if delay is not None:
        delay = np.pad(settings.slowing * delay * shown, (performance.skipped, 0))
    cycle = loop.cycle if loop else None
    return _Tired(
        shared_poses.TiredClip(performance, outcome.sag.scaled(shown), cycle), outcome, delay
    )


def _displaced(sampled: Sampled, tired: _Tired, sag: Sag, settings: Settings) -> Job[Solved]:
    performance, outcome = tired.clip.performance, tired.outcome
    staging, is_loop = sampled.staging[performance.skipped :], tired.clip.cycle is not None
    pins = staging.pins(settings)
    displacement = yield from hands.displaced(performance, sag, settings, pins, is_loop=is_loop)
    notes = staging.notes(settings) + misses(performance, displacement, pins, staging.frames)
    outcome = replace(outcome, warnings=outcome.warnings + notes)
    displacement = displacement.only(links_of(sampled.humanoid, settings))
    return Solved(
        performance, outcome, displacement.after(performance.skipped), is_loop, tired.delay
    )


def _blend(timeline: Timeline, seconds: float) -> Array:
    """How much fatigue shows at each frame: it eases in and out where a range cuts the clip."""
    elapsed = np.arange(len(timeline.frames)) / timeline.rate
    seconds = max(min(seconds, elapsed[-1] / 2), 1e-6)
    ease = signals.smoothstep(elapsed / seconds)
    return np.where(timeline.cuts_start, ease, 1.0) * np.where(timeline.cuts_end, ease[::-1], 1.0)
