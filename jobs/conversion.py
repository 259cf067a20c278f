"""From one kind of file to another."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..core.errors import WindedError
from ..scene.exporting import export_file
from ..scene.importing import open_file
from ..scene.origins import origin_of
from ..scene.sources import bakeable_actions
from .batch import choose_armature


def convert(source: Path, output: Path, options: dict[str, Any]) -> list[str]:
    """With all of the character's actions, where the format can hold them. Returns warnings."""
    if source.resolve() == output.resolve():
        raise WindedError(
            f"'{output}' is the input, which is never overwritten; choose another output."
        )
    if output.exists() and not options.get("overwrite"):
        raise WindedError(
            f"'{output}' already exists; add --overwrite to replace it, or choose another output."
        )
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
