"""Posing an armature as an animator's hand does: with no keys, and with its action left on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.progress import Job, finish
from ...core.skeleton.controls import Control
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.links import Links
from ...core.skeleton.take import Take
from ..actions.sources import Source, active_action
from ..actions.tracks import bone_in
from ..keying import takes
from ..keying.posing import Poser
from ..rigs import is_plain, read_humanoid
from ..sampling import samples
from ..sampling.samples import Sample
from ..sampling.stage import Stage, staged
from ..temporary import read_channels

Channels = dict[str, Array]
"""Pose values `(bones, n)`, by the channel's name."""


@dataclass(eq=False)
class LivePose:
    """A poser of one armature. It holds none of Blender's data, so each call is given the rig."""

    _bones: list[str]
    _humanoid: Humanoid
    _links: Links
    _controls: Sequence[Control]
    _still: Sample
    _is_plain: bool
    _rest: Channels
    _own: Channels | None = None
    """The user's pose, while another is shown."""
    _moment: object = None
    _shown: Channels = field(default_factory=dict)

    @classmethod
    def of(cls, armature: Object, example: Take) -> Job[LivePose]:
        """Prepare to show takes on the armature's figure that move the same bones as `example`."""
        humanoid = read_humanoid(armature)
        links = takes.links_of(armature, humanoid, example)
        source = Source(armature, track := takes.key_current_switches(armature, 1), None)
        try:
            with staged(source) as stage:
                found = yield from takes.controls_at_rest(stage, source, humanoid, 1, links)
                rest = read_channels(armature)
        finally:
            track.discard()
        return cls(armature.pose.bones.keys(), humanoid, links, *found, is_plain(armature), rest)

    def show(self, armature: Object, pose: Take) -> None:
        """Pose the armature as a take of one frame, in world space.

        One pass is exact for a plain skeleton. A control rig is corrected from where the last call
        left it, so what its constraints undo is made up a moment later.
        """
        if armature.pose.bones.keys() != self._bones:
            raise WindedError("Live input stopped, as the armature's bones were changed.")
        if self._own is None:
            self._own, self._moment = read_channels(armature), _moment(armature)
        still = self._still
        wanted = takes.target_poses(armature, pose).only(self._links)
        stage = Stage(armature, bpy.context.scene)
        poser = Poser(stage, self._humanoid, self._controls, np.ones(1), still)
        current = still if self._is_plain or not self._shown else self._as_it_is(armature)
        self._shown = {name: values.copy() for name, values in self._rest.items()}
        for path, values in poser.approach(wanted, current).items():
            self._shown[path.rpartition(".")[2]][self._bones.index(bone_in(path))] = values[0]
        _write(armature, self._shown)

    def show_again(self, armature: Object) -> None:
        if self._shown and armature.pose.bones.keys() == self._bones:
            _write(armature, self._shown)

    def put_back(self, armature: Object) -> None:
        """Restore the user's pose, by the bones' names, since bones may have come and gone."""
        if self._own:
            now = read_channels(armature)
            for row, bone in enumerate(self._bones):
                if (index := armature.pose.bones.find(bone)) >= 0:
                    for name, values in now.items():
                        values[index] = self._own[name][row]
            _write(armature, now)
            if self._moment != _moment(armature):
                armature.update_tag(refresh={"TIME"})
        self._own, self._shown = None, {}

    def _as_it_is(self, armature: Object) -> Sample:
        evaluated = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
        posed = [control.bone for control in self._controls]
        bones = self._still.bones
        return finish(samples.by_evaluation(lambda _: evaluated, np.ones(1), bones, posed, ()))


def _moment(armature: Object) -> object:
    """Return the frame and the action, on which the keyed part of the user's pose depends."""
    action = active_action(armature)
    return bpy.context.scene.frame_current_final, action and action.session_uid


def _write(armature: Object, channels: Channels) -> None:
    for name, values in channels.items():
        armature.pose.bones.foreach_set(name, values.ravel())
    armature.update_tag(refresh={"DATA"})  # any more, and the action would be played over it
