"""The page's sections, by the names that `make bench SECTIONS=...` takes."""

from __future__ import annotations

from . import (
    coach,
    director,
    fatigue,
    gait,
    graph,
    library,
    matching,
    muscles,
    opensim_models,
    rigs,
    sensors,
    speed,
)

SECTIONS = {
    "speed": speed.TABLES,
    "library": library.TABLES,
    "fatigue": fatigue.TABLES,
    "gait": gait.TABLES,
    "matching": matching.TABLES,
    "rigs": rigs.TABLES,
    "muscles": [*muscles.TABLES, *opensim_models.TABLES],
    "graph": graph.TABLES,
    "director": director.TABLES,
    "sensors": sensors.TABLES,
    "coach": coach.TABLES,
}
