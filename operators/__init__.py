"""Operators: each polls, runs a job, and reports.

`base` has the kinds of operator, `keywords` their properties, and `browsing`, `lists` and `live`
what those on files, on lists and on live input share. Those with `INTERNAL` only serve the panels.
"""

from . import (
    analysis,
    bake,
    bones,
    coach,
    coach_live,
    demo,
    director,
    files,
    graph,
    graph_clips,
    graph_motion,
    graph_steps,
    live,
    muscles,
    muscles_editing,
    presets,
    props,
    sensors,
    sensors_live,
)
from .base import classes_in

CLASSES = classes_in(
    bake,
    analysis,
    bones,
    demo,
    files,
    presets,
    props,
    muscles,
    muscles_editing,
    graph,
    graph_clips,
    graph_motion,
    graph_steps,
    director,
    live,
    sensors,
    sensors_live,
    coach,
    coach_live,
)
