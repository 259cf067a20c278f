"""The operators. Each polls, runs a job, and reports.

base           the base classes, and `ModalJob`, which runs a job that Esc can cancel
keywords       the properties that operators share
file_browser   the bases of operators that load or save a file
lists          the bases of operators that edit a panel's list
live           what sensors and a live skeleton share

Every other module holds one feature's operators. A class named `WINDED_…` is registered, and its
docstring is its tooltip. Those with `INTERNAL` in their options only serve the panels.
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
    matching,
    muscle_bake,
    muscles,
    muscles_editing,
    presets,
    props,
    sensors,
    sensors_live,
    stumbles,
)
from .base import classes_in

CLASSES = classes_in(
    bake,
    analysis,
    bones,
    demo,
    files,
    matching,
    presets,
    props,
    stumbles,
    muscles,
    muscles_editing,
    muscle_bake,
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
