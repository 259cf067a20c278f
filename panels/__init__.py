"""The sidebar, which only draws.

base      the base classes of panels and lists
widgets   the parts that every panel is built from
live      the parts that the two Live subpanels share

Every other module holds one feature's panels. A class named `WINDED_…` is registered, and panels
appear in the order of the modules below, and within a module in that of their definition.
"""

from ..operators.base import classes_in
from . import (
    analysis,
    bones,
    coach,
    coach_feedback,
    director,
    fatigue,
    files,
    graph,
    graph_motion,
    matching,
    muscle_bake,
    muscles,
    options,
    props,
    resting,
    sensors,
)

CLASSES = [
    *classes_in(fatigue, props, matching, resting, options, analysis, bones, files),
    *classes_in(muscles, muscle_bake),
    *classes_in(graph, graph_motion, director, sensors, coach, coach_feedback),
]
