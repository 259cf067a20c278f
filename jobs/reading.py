"""The first step of a bake: sampling the body for the solver, and the controls for the keys."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass

from ..core.fatigue.settings import Settings
from ..core.progress import Job, part
from ..core.skeleton.controls import Control
from ..scene.actions import nla
from ..scene.actions.sources import Source
from ..scene.actions.tracks import Track
from ..scene.keying.controls import find_controls
from ..scene.keying.posing import sample_controls
from ..scene.rigs import GivenBoneMap, read_humanoid
from ..scene.sampling.samples import Sample
from ..scene.sampling.stage import staged
from . import repeating, tiring


@dataclass(frozen=True)
class Reading:
    source: Source
    base: Track
    """The fresh take, in a new action that the caller must use or discard."""
    controls: list[Control]
    sample: Sample
    sampled: tiring.Sampled
    warnings: list[str]


def read(
    source: Source, settings: Settings, bone_map: GivenBoneMap, use_keyed_fatigue: bool
) -> Job[Reading]:
    timeline = source.timeline(settings.frame_range)
    warnings: list[str] = []
    with staged(source) as stage, ExitStack() as stack:
        humanoid = read_humanoid(source.armature, bone_map, stage.world_at(timeline.frames[0]))
        base = yield from part(stage.as_one_action(source), 0.0, 0.1)
        links = tiring.links_of(humanoid, settings)
        finding = find_controls(stage, source, humanoid, timeline.frames, links)
        controls = yield from part(finding, 0.1, 0.2)
        if settings.repeat > 1:
            making = repeating.repeat(stage, source, humanoid, base, settings)
            timeline, warnings = yield from part(making, 0.2, 0.25)
            stack.enter_context(nla.playing(source.armature, base, None))
        sampling = sample_controls(stage, humanoid, controls, timeline.frames)
        sample = yield from part(sampling, 0.25, 1.0)
        sampled = yield from tiring.gather(
            stage, source, humanoid, sample.poses, timeline, settings, use_keyed_fatigue
        )
    return Reading(source, base, controls, sample, sampled, warnings)
