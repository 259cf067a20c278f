"""From one kind of file to another."""

from __future__ import annotations

from argparse import Namespace

from ...scene.actions.sources import bakeable_actions
from ...scene.io.exporting import check_request, export_file
from ...scene.io.importing import opening_warnings
from .shared import check_output, checking_usage, done, open_character


def run(options: Namespace) -> int:
    """With all of the character's actions, where the format can hold them."""
    with checking_usage():
        output = check_request(options.output, options.target)
    check_output(options.output, [options.input], overwrite=options.overwrite)
    armature = open_character(options.input, options.armature, options.marker_map)
    own = bakeable_actions(armature)
    holds_many = output.suffix.lower() not in (".bvh", ".blend") and not options.action
    actions = own if holds_many and own[1:] else list(dict.fromkeys(options.action or [None]))
    export_file(
        armature, output, actions, target=options.target, animation_only=options.animation_only
    )
    return done(options.output, opening_warnings(armature))
