"""The Coach panel's assessment, and its live input."""

from __future__ import annotations

from math import isfinite
from typing import TYPE_CHECKING

from bpy.types import Object, UILayout

from ..core.coach.joints import label
from ..core.coach.stamina import in_words
from ..scene.coach import feedback, live
from ..scene.coach.live import LiveSkeleton, recorder
from ..scene.coach.properties import panel_of
from .base import OpenSubpanel
from .coach import NO_SCRIPT
from .live import draw_counts, draw_key, draw_start, draw_stop
from .widgets import draw_button, draw_note, draw_text

if TYPE_CHECKING:
    from ..core.coach.assessing import Scorecard

_MOST_TIRING = 3  # joints named, of those that tire soonest; more would crowd the sidebar


class WINDED_PT_coach_assess(OpenSubpanel):
    bl_parent_id = "WINDED_PT_coach"
    bl_label = "Assessment"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = panel_of(armature)
        if not panel.postures:
            draw_note(layout, NO_SCRIPT)
            return
        layout.row().prop(panel, "difficulty", expand=True)
        draw_button(layout, "winded.assess_exercise", "Assess")
        if last := feedback.last_assessment(armature):
            box = layout.box()
            box.label(text=last.name, icon="ACTION", translate=False)
            if not feedback.is_current(armature, last):
                draw_text(box, "The action or the script has changed; assess again.", "ERROR")
            _draw_assessment(box, last.assessment)
            layout.operator("winded.export_assessment", icon="EXPORT")


def _draw_assessment(layout: UILayout, found: Scorecard) -> None:
    layout.progress(factor=found.score, text=f"Score {found.score:.0%}")
    column = layout.column(align=True)
    column.label(text=f"Repetitions: {found.count}")
    if found.repetitions:
        column.label(text=f"Tempo: {found.tempo:.2f}× the coach's")
    for hint in found.hints:
        draw_text(layout, hint[:1].upper() + hint[1:], "LIGHT")
    for warning in found.warnings:
        draw_note(layout, warning)
    if found.endurance:
        limits = sorted((n, joint) for joint, n in found.endurance.items() if isfinite(n))
        words = [f"{label(joint)} {in_words(n)}" for n, joint in limits[:_MOST_TIRING]]
        draw_text(layout, f"Sustainable repetitions: {', '.join(words) or 'no limit'}", "TIME")


class WINDED_PT_coach_live(OpenSubpanel):
    bl_parent_id = "WINDED_PT_coach"
    bl_label = "Live"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = panel_of(armature)
        if feed := live.running_on(armature):
            draw_stop(layout, feed.receiver.port)
            _draw_feed(layout.box(), feed)
        else:
            draw_start(layout, panel, "winded.start_skeleton")
        row = layout.row(align=True)
        row.operator("winded.calibrate_skeleton")
        if not (feed and feed.tape):
            row.operator("winded.record_skeleton", icon="REC")
        if tape := recorder.tape:
            draw_key(layout, "winded.key_skeleton", tape.seconds)


def _draw_feed(layout: UILayout, feed: LiveSkeleton) -> None:
    if feed.prompt:
        draw_note(layout, feed.prompt)
    elif feed.receiver.is_silent:
        draw_note(layout, f"No signal. Send VMC to port {feed.receiver.port}.")
    elif feed.performer and feed.performer.needs_calibration:
        draw_text(layout, "This sender's bones have axes of their own; calibrate.", "ERROR")
    elif feed.feedback:
        layout.label(text=f"Repetitions: {feed.feedback.count}")
    else:
        draw_note(layout, "With no script, the performer is shown but not judged.")
    draw_counts(layout, feed.receiver.counts)
