"""From one kind of file to another."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..core import files
from ..scene.exporting import export_file
from ..scene.importing import open_file
from ..scene.origins import origin_of
from ..scene.sources import bakeable_actions
from .batch import choose_armature


def convert(source: Path, output: Path, options: dict[str, Any]) -> list[str]:
    """With all of the character's actions, where the format can hold them. Returns warnings."""
    files.check_new_output(source, output, overwrite=options.get("overwrite", False))
    armature = choose_armature(
        open_file(source, options.get("marker_map")), options.get("armature")
    )
    own = bakeable_actions(armature)
    holds_many = output.suffix.lower() not in (".bvh", ".blend") and not options.get("action")
    actions = own if holds_many and own[1:] else [options.get("action")]
    export_file(
        armature,
        output,
        actions,
        target=options.get("target"),
        animation_only=options.get("animation_only", False),
    )
    return origin_of(armature).warnings
