"""Generated motion on ground that is not level."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..contact.ground import Ground
from ..motion.time_map import TimeMap
from ..progress import Job, part
from ..terrain.walking import walk_over
from .itinerary import is_about_the_time, missed_time
from .results import Generated

_NEAR_ENOUGH = 0.03  # of the duration, which is made up by the tempo alone


def over_ground(
    on_the_level: Callable[[float | None], Job[Generated]],
    seconds: float | None,
    ground: Ground,
    height: float,
) -> Job[Generated]:
    """Generate motion `on_the_level`, given its duration if it has one, and put it on the ground.

    Slopes and stairs take longer, so motion that must last `seconds` is made again, quicker.
    If the clips cannot do that, the nearest result comes with a warning, as it does on the level.
    """
    level = yield from part(on_the_level(seconds), 0.0, 0.5)
    made = placed(level, ground, height)
    if seconds is None:
        return made
    asked = seconds
    if (longer := made.take.seconds / seconds) > 1 + _NEAR_ENOUGH:
        asked = seconds / longer
        level = yield from part(on_the_level(asked), 0.5, 1.0)
        made = placed(level, ground, height)
    # The level's warnings about its time hold figures that are not those of the result.
    warnings = [warning for warning in made.warnings if not is_about_the_time(warning)]
    miss = np.sign(level.take.seconds - asked) * (made.take.seconds / seconds - 1)
    if warnings != made.warnings and miss > _NEAR_ENOUGH:
        return replace(made, warnings=[*warnings, missed_time(seconds, made.take.seconds)])
    rows = np.linspace(0, len(made.take) - 1, max(round(seconds * made.take.rate), 1) + 1)
    return replace(made.retimed(TimeMap(rows).retime_take(made.take), rows), warnings=warnings)


def placed(made: Generated, ground: Ground, height: float) -> Generated:
    """Put motion from a level floor onto the ground."""
    take, rows, _ = walk_over(made.take, ground, height, is_loop=made.is_loop)
    return made.retimed(take, rows)
