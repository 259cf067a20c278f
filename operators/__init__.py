"""Operators: each polls, runs a job, and reports."""

from . import bake, bones, demo, files, muscles, muscles_editing, presets

CLASSES = (
    *bake.CLASSES,
    *bones.CLASSES,
    *demo.CLASSES,
    *files.CLASSES,
    *presets.CLASSES,
    *muscles.CLASSES,
    *muscles_editing.CLASSES,
)
