"""Operators: each polls, runs a job, and reports."""

from . import bake, bones, demo, files, presets

CLASSES = (*bake.CLASSES, *bones.CLASSES, *demo.CLASSES, *files.CLASSES, *presets.CLASSES)
