"""What a bake works on: a rig's take, with all that the scene says about it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ... import rotation
from ...arrays import Array
from ...body.model import Physique
from ...contact.environment import Environment
from ...motion.cycles import Cycle
from ...motion.recordings import clip_of
from ...motion.time_map import Timeline, TimeMap
from ...skeleton import stance
from ...skeleton.body_fit import BodyFit
from ...skeleton.calibration import exact_take_of, figure_of, poses_of
from ...skeleton.clip import Clip
from ...skeleton.evening import keeping_strides, mapped, mapped_poses, mapped_rest, unmirroring
from ...skeleton.humanoid import Humanoid
from ...skeleton.skeleton import Poses
from ...skeleton.take import Take
from ..pose.own_posture import OwnPosture
from ..recovery.rests import Rest
from ..recovery.skin import Skin
from ..settings import Settings
from .intent import Intent, on_surfaces
from .kinetics import Kinetics

SETTLING_SECONDS = 1.5
"""How long a loop is played before the lap that is kept: longer than its springs remember."""
_TRAILING_SECONDS = 0.7  # played after that lap, so that filters do not see an end


@dataclass(frozen=True, eq=False)
class Shot:
    """A take that stands upright at a person's size, whatever the rig's own axes and units.

    It is plain data: the preview solves one again whenever a dial moves.
    """

    name: str
    humanoid: Humanoid
    take: Take
    fit: BodyFit
    timeline: Timeline
    """The action's frames: those of the `lead_in`, and then the take's."""
    lead_in: Poses
    """The frames of a T-pose that was put before the take. They are left as they are."""
    up_axis: str
    scale: float
    """The take's metres in one of the rig's units."""
    cues: Mapping[str, Array] = field(default_factory=dict)
    """Keyed values, by the take's frames: see `cues`."""
    targets: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)
    """The paths of the objects that move or that the settings name, in the take's world."""
    shapes: Mapping[str, Array] = field(default_factory=dict)
    """The triangles of the objects near it: in the world, or in its own frame if it has a path."""
    riders: Mapping[str, int] = field(default_factory=dict)
    """For those targets that ride on the character, the index of their `loads.PLACES`."""
    platform: Array | None = None
    """The velocity of the lift or the deck that it stands on, `(frames, 3)`."""
    warnings: tuple[str, ...] = ()
    time_map: TimeMap | None = None
    """How the take plays its source, once it has been retimed."""
    shift: Array | None = None
    """How far new footsteps have moved the path from where that map has it, `(frames, 3)`."""
    belt: Array | None = None
    """The ground's velocity `(frames, 3)` under a take in place, once its steps may change."""
    played: Array | None = None
    """The rows of that map's source whose poses it has, if extra strides make those jump back."""
    judged: Intent | None = None
    """The source's intent, which a take that is planned again keeps, however slow it gets."""
    rests: tuple[Rest, ...] = ()
    """The rests in which it recovers in some way."""
    skin: Skin = field(default_factory=Skin)
    ignored: Array | None = None
    """From 0 to 1: whether a frame's strikes and supports do not count."""
    own_recovery: Take | None = None
    """The action that `Settings.recovery` names, on the take's figure and at its rate."""
    own_posture: OwnPosture | None = None
    """The action that `Settings.posture` names."""
    evening: Array | None = None
    """What takes an uneven or a negative scale of the whole rig out of its world, `(3, 3)`."""

    @classmethod
    def of(
        cls,
        name: str,
        humanoid: Humanoid,
        poses: Poses,
        timeline: Timeline,
        settings: Settings,
        evening: Array | None = None,
        is_mirrored: bool = False,
    ) -> Shot:
        """Read a rig's sampled poses, of which it needs the humanoid's bones.

        `evening` undoes an uneven scale of the whole rig. A negative one `is_mirrored`.
        """
        own = poses.only(humanoid.bones)
        evening = None if evening is None else keeping_strides(evening, humanoid, own)
        body, poses = mapped_rest(evening, humanoid), mapped_poses(evening, own)
        skipped = stance.reference_frames(body, poses, timeline.rate)
        poses, named = poses[skipped:], body
        body = stance.with_true_sides(body, poses)
        up = stance.up_axis(body, poses) if settings.up_axis == "auto" else settings.up_axis
        # A mirror that puts a file's left and right right stays.
        if is_mirrored and body.roles["thigh.L"] != named.roles["thigh.L"]:
            evening = unmirroring(evening, stance.AXES[up])
            poses = mapped_poses(evening, own[skipped:])
            body = stance.with_true_sides(mapped_rest(evening, humanoid), poses)
        scale = stance.human_scale(body, poses)
        upright = replace(body, skeleton=body.skeleton.transformed(stance.to_upright(up), scale))
        poses = poses.transformed(stance.to_upright(up), scale)
        figure = figure_of(upright, [poses], timeline.rate)
        take = exact_take_of(figure, upright, poses, timeline.rate)
        fit = BodyFit.of(take, settings.physique)
        humanoid = replace(body, skeleton=humanoid.skeleton)
        return cls(name, humanoid, take, fit, timeline, own[:skipped], up, scale, evening=evening)

    @classmethod
    def of_clip(cls, clip: Clip, settings: Settings | None = None) -> Shot:
        """Read a file's clip, with no Blender."""
        poses, humanoid = clip.poses(), Humanoid.of("Clip", clip.skeleton())
        timeline = Timeline(np.arange(len(poses)) * 1.0, clip.rate)
        return cls.of("Clip", humanoid, poses, timeline, settings or Settings())

    @classmethod
    def of_take(cls, take: Take, settings: Settings) -> Shot:
        """Bring a take that has no rig, such as a generated one, to a person's size.

        Its frames count from 0.
        """
        scale = stance.USUAL_HEIGHT / take.figure.stature
        take, timeline = take.scaled(scale), Timeline(np.arange(len(take)) * 1.0, take.rate)
        humanoid = Humanoid(clip_of(take[:1]).skeleton(), {})
        fit = BodyFit.of(take, settings.physique)
        return cls("Motion", humanoid, take, fit, timeline, poses_of(take[:1])[:0], "Z", scale)

    @property
    def frames(self) -> Array:
        """The action's frame for each of the take's."""
        return self.timeline.frames[len(self.lead_in) :]

    def from_rig(self, places: Array, turns: Array) -> tuple[Array, Array]:
        """Bring places and rotations from the rig's world into the take's."""
        upright = stance.to_upright(self.up_axis)
        if self.evening is not None:
            places, turns = mapped(self.evening, places, turns)
        return self.scale * rotation.rotate(upright, places), rotation.multiply(upright, turns)

    def to_rig(self, places: Array, turns: Array) -> tuple[Array, Array]:
        """Undo `from_rig`."""
        upright = stance.to_upright(self.up_axis)
        even = rotation.unrotate(upright, places) / self.scale, rotation.relative(upright, turns)
        return even if self.evening is None else mapped(np.linalg.inv(self.evening), *even)

    def from_rig_poses(self, poses: Poses) -> Poses:
        """Bring poses from the rig's world into the take's."""
        return Poses(poses.bones, *self.from_rig(poses.heads, poses.rotations))

    def rig_poses(self, take: Take) -> Poses:
        """Pose the rig's own bones as `take` has them, at all of the timeline's frames."""
        poses = poses_of(take).only(self.lead_in.bones)
        return Poses.joined(
            [self.lead_in, Poses(poses.bones, *self.to_rig(poses.heads, poses.rotations))]
        )

    def take_of(self, poses: Poses) -> Take:
        """Read other poses of the same rig, at the same rate, as a take on this one's figure."""
        rest = mapped_rest(self.evening, self.humanoid).skeleton
        rest = rest.transformed(stance.to_upright(self.up_axis), self.scale)
        upright = replace(self.humanoid, skeleton=rest)
        poses = self.from_rig_poses(poses.only(self.humanoid.bones))
        return exact_take_of(self.take.figure, upright, poses, self.take.rate)

    def with_physique(self, physique: Physique) -> Shot:
        if physique == self.fit.physique:
            return self
        return replace(self, fit=replace(self.fit, physique=physique))

    def retimed(self, time_map: TimeMap) -> Shot:
        """Play the take by a time map, which its cues and targets follow.

        Those that outlast the take run on past its end, and do not repeat with its laps.
        """
        running_on = replace(time_map, cycle=None)

        def map_for(values: Array) -> TimeMap:
            return running_on if len(values) > len(self.take) else time_map

        frames = self.timeline.lengthened(len(self.lead_in) + len(time_map))
        return replace(
            self,
            take=time_map.retime_take(self.take, self.kinetics().holds.is_stepping),
            timeline=replace(self.timeline, frames=frames),
            cues={name: map_for(cue).retime(cue) for name, cue in self.cues.items()},
            targets={n: map_for(path[0]).retime_path(*path) for n, path in self.targets.items()},
            platform=None if self.platform is None else time_map.retime(self.platform),
            shift=None if self.shift is None else running_on.retime(time_map.unrolled(self.shift)),
            belt=None
            if self.belt is None
            else time_map.retime(self.belt) * np.gradient(time_map.rows)[:, None],
            played=None if self.played is None else time_map.resample_rows(self.played),
            rests=tuple(rest.retimed(time_map.rows) for rest in self.rests),
            ignored=None if self.ignored is None else time_map.retime(self.ignored).clip(0, 1),
            judged=self.judged and self.judged.mapped(time_map.retime),
            time_map=self.time_map.then(time_map) if self.time_map else time_map,
        )

    def kinetics(self, masses: Array | None = None, levers: Array | None = None) -> Kinetics:
        """Work out what the take asks of the body. It is kept until the loads change."""
        if masses is None:
            return self._unladen
        if (
            key := masses.tobytes() + (b"" if levers is None else levers.tobytes())
        ) not in self._laden:
            self._laden.clear()
            self._laden[key] = replace(self._unladen, masses=masses, levers=levers)
        return self._laden[key]

    @cached_property
    def environment(self) -> Environment | None:
        """The surfaces near the take, if there are any."""
        shapes = {name: shape for name, shape in self.shapes.items() if name not in self.riders}
        found = Environment.of(self.take, shapes, self.targets) if shapes else None
        return found if found and found.surfaces else None

    @cached_property
    def intent(self) -> Intent:
        if self.judged:
            return self.judged
        around = self.environment
        surfaces = on_surfaces(self.take, self.aboard, around) if around else None
        found = Intent.of(self.aboard, self._unladen, surfaces)
        return found if self.ignored is None else found.without(self.ignored)

    @cached_property
    def cycle(self) -> Cycle:
        """The way in which the take comes nearest to repeating."""
        return Cycle.of(replace(self._unladen.source, root=self.take.root))

    @cached_property
    def played_on(self) -> Shot:
        """The shot as a loop: long enough for one lap to be played in a settled state."""
        cycle, seconds = self.cycle, (SETTLING_SECONDS, _TRAILING_SECONDS)
        count = cycle.frames + 1 + sum(int(np.ceil(s * self.take.rate)) for s in seconds)
        return self.retimed(TimeMap(np.arange(count) * 1.0, cycle))

    @cached_property
    def aboard(self) -> Take:
        """The take without the travel of its platform, which is then a floor like any other."""
        if self.platform is None:
            return self.take
        travel = (np.cumsum(self.platform, axis=0) - self.platform) / self.take.rate
        return self.take.with_root(self.take.root - travel)

    @cached_property
    def _unladen(self) -> Kinetics:
        return Kinetics.of(self.fit, self.aboard)

    @cached_property
    def _laden(self) -> dict[bytes, Kinetics]:
        return {}
