"""Why a body tires as it does: for scripts, as curves, and in files."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from bpy.types import Image, Object

from ..core.arrays import Array
from ..core.fatigue.settings import JOINT_NAMES, Settings
from ..core.fatigue.solve.chain import Outcome
from ..core.fatigue.solve.history import History
from ..core.files import StrPath
from ..core.progress import Job, part
from ..core.skeleton.ghost import joint_bones
from ..scene.actions.sources import Source
from ..scene.actions.tracks import Track
from ..scene.display import histories, previews, readouts
from ..scene.drawing import images
from ..scene.properties.fatigue_panel import read_panel
from ..scene.storage import records
from ..scene.temporary import rollback_on_error
from . import analysis_export, tiring
from .reading import read
from .tiring import Sampled, Solved


@dataclass(frozen=True, eq=False)
class Findings:
    """What a solve found. A bake's result shows it to scripts."""

    title: str
    outcome: Outcome
    frames: Array
    """Of the outcome's source."""
    history: History
    bones: list[tuple[str, bool]]

    @classmethod
    def of(cls, title: str, sampled: Sampled, solved: Solved) -> Findings:
        frames = sampled.timeline.frames[solved.performance.skipped :]
        outcome, bones = solved.outcome, joint_bones(solved.performance.humanoid)
        return cls(title, outcome, frames, History.of(outcome, frames), bones)

    def keep(self, result: Track, settings: Settings) -> None:
        """In a result's action: the history, and the readouts that are asked for."""
        histories.write(result.action, histories.Kept(self.history, self.bones))
        if settings.readouts != "none":
            with_joints = settings.readouts == "joints"
            readouts.key(result, self.history, self.outcome.lungs, with_joints=with_joints)

    def export(self, path: StrPath) -> list[Path]:
        file = analysis_export.checked(path)
        if file.suffix.lower() not in images.SUFFIXES:
            return analysis_export.export(self.outcome, file, self.frames)
        images.save_drawing(self.history.chart(self.title), file)
        return [file]


@dataclass(frozen=True)
class Analysed:
    """The read-only face of `Findings`. Arrays are `(times, joints)`."""

    _findings: Findings = field(repr=False, compare=False, kw_only=True)

    @property
    def joints(self) -> tuple[str, ...]:
        return JOINT_NAMES

    @property
    def times(self) -> Array:
        """Seconds from the first frame that was tired, before any slowing."""
        return self._findings.history.times

    @property
    def load(self) -> Array:
        """As a share of a fresh joint's strength."""
        return self._findings.history.load.copy()

    @property
    def fatigue(self) -> Array:
        return self._findings.history.fatigue.copy()

    @property
    def capacity(self) -> Array:
        return self._findings.history.capacity.copy()

    @property
    def time_to_exhaustion(self) -> dict[str, float]:
        """Seconds by joint, if the clip is repeated. `math.inf` where it never comes."""
        seconds = self._findings.history.time_to_exhaustion.tolist()
        return dict(zip(JOINT_NAMES, seconds, strict=True))

    def export(self, path: StrPath) -> list[Path]:
        """Write .csv, .mot or .sto tables, or the curves as .png or .svg. Returns the files."""
        return self._findings.export(path)


def analyse(armature: Object) -> Job[Findings]:
    """Solve anew what is on show: the preview, or the result that is playing, or else the panel."""
    result = None if previews.of(armature) else histories.playing_result(armature)
    record = records.record_of(result)
    if record:
        settings, start = Settings().updated(record.settings), records.shares_in(record.inherited)
    else:
        settings, after = read_panel(armature), armature.winded.after
        start = records.fatigue_left_by(after) if after else None
    source = Source.of(armature)
    with rollback_on_error():
        reading = yield from part(read(source, settings, None, True), 0.0, 0.5)
    reading.base.discard()
    solved = yield from part(tiring.solve(reading.sampled, settings, start), 0.5, 1.0)
    return Findings.of(source.name, reading.sampled, solved)


def curves(armature: Object) -> Job[Image]:
    history = histories.on_show(armature) or (yield from analyse(armature)).history
    return images.as_image(history.chart(Source.of(armature).name), f"{armature.name} Fatigue")
