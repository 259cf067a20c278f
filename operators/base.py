"""The base classes of operators: finding the character, reporting errors, and running a job."""

from __future__ import annotations

import time
from collections.abc import Iterable
from math import ceil, inf
from types import ModuleType
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Event, Object, Operator

from ..core import libraries
from ..core.errors import WindedError
from ..core.progress import Job, finish
from ..scene.live import session
from ..scene.properties.selection import active_character
from ..scene.storage import panel_version

if TYPE_CHECKING:
    from ..scene.keying.takes import KeyedMotion

PRIVATE = {"UNDO", "INTERNAL"}
"""The options of an operator that only serves the panel, and so may change between versions."""

_MODES_WITH_OWN_UNDO = {"EDIT", "SCULPT", "TEXTURE_PAINT", "PARTICLE_EDIT"}
_SHORTEST_SLICE = 0.05  # seconds of work between redraws; less would be mostly drawing
_LONGEST_SLICE = 1.0  # seconds; Esc waits for the slice to end
_VIEW_EVENTS = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class BaseOperator(Operator):
    """An operator that calls `run`, and turns its `WindedError` into an error report.

    Scripts get that report as a `RuntimeError`.
    """

    bl_options = {"UNDO"}

    @classmethod
    def allowed_unless(cls, reason: str) -> bool:
        """Return the result of a `poll`, and show `reason`, if there is one, on the button.

        Every `poll` ends with this, so that no button is disabled without saying why.
        """
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def value(self, keyword: str, otherwise: Any = None) -> Any:
        """Return the value that the caller gave for a keyword, or `otherwise`.

        It is read by path, since `name` and `keys` are also attributes of Blender's own.
        """
        is_given = self.properties.is_property_set(keyword)
        return self.properties.path_resolve(keyword) if is_given else otherwise

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            libraries.require()
            self.run(context)
        except WindedError as error:
            return self.fail(error)
        redraw(context)
        return {"FINISHED"}

    def fail(self, error: WindedError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.report({"WARNING"}, warning)


class InObjectMode(BaseOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.allowed_unless("" if context.mode == "OBJECT" else "Switch to Object Mode")


class OnCharacter(BaseOperator):
    """An operator on the active character, which is disabled while there is none."""

    find_character = staticmethod(active_character)

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        """Say why the button is disabled, or return "" if it is not."""
        return ""

    @classmethod
    def poll(cls, context: Context) -> bool:
        if (armature := cls.find_character(context)) is None:
            return cls.allowed_unless("Select the character's armature")
        if reason := panel_version.obstacle(armature):
            return cls.allowed_unless(reason)
        is_edited = armature.mode == "EDIT"
        return cls.allowed_unless("Leave Edit Mode" if is_edited else cls.disabled_reason(armature))

    def execute(self, context: Context) -> set[str]:
        self.leave_mode(context)
        return super().execute(context)

    def fail(self, error: WindedError) -> set[str]:
        self.resume_mode()
        return super().fail(error)

    def leave_mode(self, context: Context) -> None:
        """Switch to Object Mode from a mode that has an undo stack of its own.

        An undo step made while a mesh or a curve is being edited would hold nothing else.
        """
        item = context.view_layer.objects.active
        if "UNDO" in self.bl_options and item and item.mode in _MODES_WITH_OWN_UNDO:
            self._left_mode = item.mode
            bpy.ops.object.mode_set(mode="OBJECT")

    def resume_mode(self) -> None:
        if mode := getattr(self, "_left_mode", None):
            bpy.ops.object.mode_set(mode=mode)

    def announce(self, context: Context, motion: KeyedMotion, remark: str = "") -> None:
        """Report a new action and, after a click, extend the scene so that all of it plays."""
        last = motion.frame_range[1]
        self.warn(motion.warnings)
        self.report({"INFO"}, f"Made '{motion.action.name}'{remark}, up to frame {last:g}")
        if self.options.is_invoke:
            context.scene.frame_end = max(context.scene.frame_end, ceil(last))


class ModalJob(OnCharacter):
    """An operator that runs `job`: at once for a script, or in slices that Esc can cancel."""

    progress: float | None = None
    """The running job's progress from 0 to 1, or None if none runs."""
    running: list[ModalJob] = []
    _is_abandoned = False

    def abandon(self) -> None:
        """End the job now, and the operator at its next event."""
        self._job.close()
        self._is_abandoned = True

    def job(self, context: Context) -> Job[None]:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        session.step_aside()
        finish(self.job(context))

    def invoke(self, context: Context, event: Event) -> set[str]:
        if bpy.app.background or context.window is None or libraries.obstacle():
            return self.execute(context)
        session.step_aside()
        self.leave_mode(context)
        self._job: Any = self.job(context)
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        ModalJob.progress, self._paused = 0.0, inf  # the first slice is a short one
        ModalJob.running.append(self)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC" or self._is_abandoned:
            self.cancel(context)
            self.resume_mode()
            self.report({"INFO"}, "Cancelled; nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            # Only the view may be moved: an edit or an undo would pull the data from under the job.
            return {"PASS_THROUGH" if event.type in _VIEW_EVENTS else "RUNNING_MODAL"}
        try:
            # Where the scene is slow to draw, short slices would spend the time on that instead.
            now = time.monotonic()
            until = now + min(max(3 * (now - self._paused), _SHORTEST_SLICE), _LONGEST_SLICE)
            while time.monotonic() < until:
                ModalJob.progress = next(self._job)
        except BaseException as end:
            self.cancel(context)
            if isinstance(end, StopIteration):
                return {"FINISHED"}
            if isinstance(end, WindedError):
                return self.fail(end)
            raise
        self._paused = time.monotonic()
        context.workspace.status_text_set(
            f"{self.bl_label}: {ModalJob.progress:.0%}    Esc to cancel"
        )
        redraw(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._job.close()
        ModalJob.progress = None
        ModalJob.running = [other for other in ModalJob.running if other is not self]
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        redraw(context)


def redraw(context: Context) -> None:
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def classes_in(*modules: ModuleType) -> list[Any]:
    """List the classes to register: those named `WINDED_…`, in the order of their definition."""
    members = (member for module in modules for member in vars(module).items())
    return [cls for name, cls in members if name.startswith("WINDED_")]
