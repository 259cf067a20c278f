"""The first step of a bake: sampling the body for the solver, and the controls for the keys."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from ..core.arrays import norm
from ..core.fatigue.settings import Settings
from ..core.fatigue.solve.breather import Breather
from ..core.fatigue.solve.shot import Shot
from ..core.progress import Job, part
from ..core.skeleton import stance
from ..core.skeleton.controls import Control, on_sides_of
from ..core.skeleton.links import Links, upper_body, whole_body
from ..scene.actions.sources import Source
from ..scene.actions.tracks import Track
from ..scene.display.slicing import in_slices
from ..scene.keying.controls import find_controls
from ..scene.keying.followers import with_followers
from ..scene.keying.key_writer import Sizes
from ..scene.keying.posing import sample_controls
from ..scene.rigs import GivenBoneMap, read_humanoid
from ..scene.sampling.mirrors import sample_unmirrored
from ..scene.sampling.postures import with_own_posture
from ..scene.sampling.recoveries import find_way, with_own_recovery
from ..scene.sampling.samples import Sample
from ..scene.sampling.shots import dial_curves, read_shot
from ..scene.sampling.stage import Stage, staged


@dataclass(frozen=True)
class Reading:
    """A source as a bake has read it: the shot to tire, and what it takes to key the outcome."""

    source: Source
    shot: Shot
    base: Track
    """The fresh motion, in a new action that the caller must use or discard."""
    links: Links
    """The bones that the bake moves."""
    controls: list[Control]
    sample: Sample
    """The controls, as `base` poses them."""

    @cached_property
    def sizes(self) -> Sizes:
        stature = stance.stature(self.shot.humanoid, self.sample.poses)
        own = stature / float(norm(self.sample.world[0, :3, 2]))
        return own, own * abs(self.source.armature.scale.z)


def read(
    source: Source,
    settings: Settings,
    bone_map: GivenBoneMap,
    use_keyed_fatigue: bool,
    breather: Breather | None = None,
) -> Job[Reading]:
    timeline = source.timeline(settings.frame_range)
    with staged(source) as stage:
        humanoid = read_humanoid(source.armature, bone_map, stage.world_at(timeline.frames[0]))
        base = yield from part(stage.as_one_action(source), 0.0, 0.1)
        is_keyed = "legs" in dial_curves(source, settings, use_keyed_fatigue)
        most = replace(settings, legs=1.0) if is_keyed else settings
        stops = most.legs and (breather or settings.has_recoveries)
        links = (whole_body if most.moves_legs or stops else upper_body)(humanoid)
        finding = find_controls(stage, source, humanoid, timeline.frames, links)
        controls = yield from part(finding, 0.1, 0.2)
        finding = with_followers(stage, base, humanoid, timeline.frames, links, controls)
        controls = yield from part(finding, 0.2, 0.2)
        sample = yield from part(
            sample_controls(stage, humanoid, controls, timeline.frames), 0.2, 1
        )
        shot = yield from read_shot(
            stage, source, humanoid, sample, timeline, settings, use_keyed_fatigue
        )
    shot = yield from part(_with_own_actions(shot, source, settings, breather), 1, 1)
    return Reading(
        source, shot, base, links, on_sides_of(controls, humanoid, shot.humanoid), sample
    )


def read_in_slices(
    source: Source, settings: Settings, breather: Breather | None = None
) -> Job[Shot]:
    """Read the shot alone, a little at a time, while the user goes on working."""
    timeline = source.timeline(settings.frame_range)

    def work(stage: Stage) -> Job[Shot]:
        humanoid = read_humanoid(source.armature, None, stage.world_at(timeline.frames[0]))
        sample = yield from sample_unmirrored(stage, humanoid, timeline.frames, humanoid.bones)
        return (yield from read_shot(stage, source, humanoid, sample, timeline, settings, True))

    shot = yield from in_slices(source, work)
    return (yield from part(_with_own_actions(shot, source, settings, breather), 1, 1))


def _with_own_actions(
    shot: Shot, source: Source, settings: Settings, breather: Breather | None
) -> Job[Shot]:
    """Add the user's own posture, any rest of Catch Breath, and their own recovery for a rest."""
    if posture := find_way(settings.posture, "posture"):
        shot = with_own_posture(shot, source.armature, posture)
    shot = breather.put_into(shot, settings) if breather else shot
    if (breather or settings.has_recoveries) and (action := find_way(settings.recovery)):
        return (yield from with_own_recovery(shot, source.armature, action))
    return shot
