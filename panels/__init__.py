"""The sidebar. It only draws."""

from . import bones, fatigue, options

CLASSES = (*fatigue.CLASSES, *options.CLASSES, *bones.CLASSES)
