"""The `convert` command: write a character in another format."""

from __future__ import annotations

from argparse import Namespace

from ...scene.actions.sources import actions_for, bakeable_actions
from ...scene.io.exporting import check_request, export_file
from ...scene.io.importing import is_exchange_file, opening_warnings
from .shared import check_output, checking_usage, done, open_character


def run(options: Namespace) -> int:
    """Convert a file, with all of the character's actions if the format can hold them."""
    with checking_usage():
        output = check_request(options.output, options.target)
    check_output(options.output, [options.input], overwrite=options.overwrite)
    armature = open_character(options.input, options.armature, options.marker_map)
    # An exchange file's single poses are takes too, where those of a .blend are a pose library.
    is_whole = is_exchange_file(options.input)
    own = actions_for(armature) if is_whole else bakeable_actions(armature)
    holds_many = output.suffix.lower() not in (".bvh", ".blend") and not options.action
    actions = own if holds_many and own[1:] else list(dict.fromkeys(options.action or [None]))
    lacking = export_file(
        armature,
        options.output,
        actions,
        target=options.target,
        animation_only=options.animation_only,
        whole_scene=is_whole,
    )
    return done(options.output, opening_warnings(armature) + lacking)
