"""Generating motion from a graph, and retargeting. What a call leaves out comes from the panel."""

from typing import Any

import bpy
from bpy.props import FloatProperty
from bpy.types import Context, Object

from ..core.errors import WindedError
from ..core.progress import Job
from ..jobs import graph, graph_motion, retarget
from ..jobs.graph import MotionGraph
from ..scene.actions.sources import metres_per_unit
from ..scene.graph.properties import ground_of, in_scene, panel_of, shared_property
from ..scene.keying.takes import KeyedMotion
from ..scene.properties.fatigue_panel import read_panel
from ..scene.properties.selection import active_character
from .base import ModalJob
from .keywords import HIDDEN, SKIP_SAVE, graph_property, ground_property, text_property

_COMMON = ("seed", "loop", "frame_start")


def _keywords(*shared: str) -> dict[str, Any]:
    """Return the properties of a generating operator, with those of the panel named in `shared`."""
    return {key: shared_property(key, **SKIP_SAVE) for key in (*_COMMON, *shared)} | {
        "graph": graph_property(),
        "ground": ground_property(),
        "stamina": text_property("Stamina", "A preset's name, settings as JSON, or none"),
        "stops": text_property("Stops", "Where it may rest: auto, never, or shares of the way"),
        "states": text_property("States", "Their names, with commas between"),
        "name": shared_property("result_name", **HIDDEN),
    }


class _Generate(ModalJob):
    """The base of operators that key new motion from a graph."""

    def generate(self, armature: Object, source: MotionGraph, **common: Any) -> Job[KeyedMotion]:
        raise NotImplementedError

    def job(self, context: Context) -> Job[None]:
        armature = active_character(context)
        panel = panel_of(armature)
        source = graph.load(self.graph or armature)
        common = {key: self.value(key, getattr(panel, key)) for key in _COMMON}
        common["ground"] = self.value("ground", ground_of(panel)) or None
        common["stamina"] = stamina = self._stamina(armature)
        common["stops"] = self.value("stops", panel.stops if stamina else None) or "auto"
        name = self.value("name", panel.result_name) or None
        result = yield from self.generate(armature, source, name=name, **common)
        self.announce(context, result)

    def _stamina(self, armature: Object) -> Any:
        panel = panel_of(armature)
        if (given := self.value("stamina")) is not None:
            return None if given.strip().lower() in ("", "none") else given
        if panel.stamina == "panel":
            return read_panel(armature)
        return panel.stamina_preset if panel.stamina == "preset" else None

    def steps(self, panel: Any, *, are_listed: bool, is_along: bool = False) -> Any:
        """Return the states that were given, or else the panel's if `are_listed`, or None.

        With `is_along`, each of the panel's comes with the share of the path at which it begins.
        """
        if (given := self.value("states")) is not None:
            return given
        states = [_state(step) for step in panel.steps] if are_listed else []
        shares = [0.0, *(step.begins for step in panel.steps[1:])]
        return list(zip(shares, states, strict=True)) if is_along and states else states or None

    def pace(self, panel: Any) -> dict[str, Any]:
        """Return `speed` or `duration` as keywords: those given, or else the panel's."""
        given = {key: v for key in ("speed", "duration") if (v := self.value(key)) is not None}
        return given or (
            {} if panel.pace == "natural" else {panel.pace: getattr(panel, panel.pace)}
        )


def _state(step: Any) -> str | dict[str, float]:
    return {row.name: row.weight for row in step.weights} or step.state


class WINDED_OT_follow_path(_Generate):
    """Make a new action that moves along the curve"""

    bl_idname = "winded.follow_path"
    bl_label = "Follow Path"

    __annotations__ = _keywords("speed", "duration") | {
        "path": text_property("Path", "A curve's name, or a CSV file of x,y in metres")
    }

    def generate(self, armature: Object, source: MotionGraph, **common: Any) -> Job[KeyedMotion]:
        panel = panel_of(armature)
        if not (path := self.path or in_scene(panel.path)):
            raise WindedError("There is no curve to follow; choose one, add one or draw one.")
        states = self.steps(panel, are_listed=panel.mode == "path", is_along=not panel.is_even)
        return graph_motion.follow_path(
            armature, source, path, states=states, **self.pace(panel), **common
        )


class WINDED_OT_generate_motion(_Generate):
    """Make a new action from the graph, starting where the armature stands"""

    bl_idname = "winded.generate_motion"
    bl_label = "Generate Motion"

    __annotations__ = _keywords("speed", "duration", "seconds") | {
        "target": text_property("Target", "The name of the object to go to"),
        "heading": FloatProperty(
            name="Heading", description="To end in: 0 faces -Y", subtype="ANGLE", **SKIP_SAVE
        ),
    }

    def generate(self, armature: Object, source: MotionGraph, **common: Any) -> Job[KeyedMotion]:
        panel = panel_of(armature)
        mode = self._mode(panel)
        states = self.steps(panel, are_listed=mode == panel.mode and mode != "wander")
        if mode == "sequence" and not states:
            raise WindedError("There are no states to play; add some to the list.")
        if mode != "target":
            common["seconds"] = self.value("seconds", panel.seconds if mode == "wander" else None)
            return graph_motion.generate_motion(armature, source, states=states, **common)
        cursor = tuple(bpy.context.scene.cursor.location.xy * metres_per_unit())
        target = self.target or in_scene(panel.target) or cursor
        faces_alike = panel.use_heading and target == panel.target
        common["heading"] = self.value("heading", target if faces_alike else None)
        common["loop"] = self.value("loop", False)
        return graph_motion.generate_motion(
            armature, source, states=states, target=target, **self.pace(panel), **common
        )

    def _mode(self, panel: Any) -> str:
        """Choose `target`, `sequence` or `wander`: by the keywords first, and then by the panel."""
        if self.target:
            return "target"
        if self.value("seconds") is not None:
            return "sequence" if panel.mode == "sequence" and panel.steps else "wander"
        if self.states and panel.mode != "target":
            return "sequence"
        return "wander" if panel.mode == "path" else panel.mode


class WINDED_OT_retarget(ModalJob):
    """Copy another character's action onto this one, as a new action"""

    bl_idname = "winded.retarget"
    bl_label = "Retarget"

    source: text_property("Source", "An armature's name, or a file of motion")
    action: text_property("Action", "The source's action. Empty: the one that it plays")
    name: shared_property("result_name", **HIDDEN)

    def job(self, context: Context) -> Job[None]:
        armature = active_character(context)
        panel = panel_of(armature)
        if not (source := self.source or in_scene(panel.source) or panel.source_file):
            raise WindedError("There is nothing to retarget; choose an armature or a file.")
        action = self.action or (panel.source_action if source == panel.source else None)
        if isinstance(source, str):
            source = bpy.data.objects.get(source) or bpy.path.abspath(source)
        result = yield from retarget.retarget(
            source, armature, action, name=self.value("name") or None
        )
        self.announce(context, result)
