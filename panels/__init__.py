"""The sidebar. It only draws."""

from . import bones, fatigue, muscles, options

CLASSES = (*fatigue.CLASSES, *options.CLASSES, *bones.CLASSES, *muscles.CLASSES)
