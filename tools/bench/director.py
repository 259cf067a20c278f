"""The director: how it does its tasks, its speed, and what the offline solver gains."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from winded.core import rotation
from winded.core.body.model import Physique
from winded.core.demo import tasks
from winded.core.demo.graph import demo_graph
from winded.core.director import units
from winded.core.director.directing import direct
from winded.core.director.instructions import read_instructions
from winded.core.director.offline import comfort
from winded.core.director.offline.linkage import Joints, Linkage
from winded.core.director.offline.solving import optimise
from winded.core.director.rehearsal import Rehearsal
from winded.core.director.scene import Place, Thing
from winded.core.director.schedule import TAIL_SECONDS
from winded.core.director.unit import Character
from winded.core.graph.generating import Placement
from winded.core.progress import finish

from .recorded import recorded
from .tables import BenchRun, BenchTable, Measure, Rows, Value, by_case, by_measure
from .timing import medians


def layouts(run: BenchRun) -> Rows:
    run.needs("mocap", "accad")
    runs = recorded(run, "director/test_director_tasks.py").all("task")
    measures = (
        Measure("Overlap of the pick-up with the walk, least", " s", least=0),
        Measure("Palm from the grip", " mm", most=10),
        Measure("Cube from its spot, or tip from its screw", " mm", most=10),
        Measure("The prop's acceleration", " m/s²", ".0f"),
        Measure("Sliding of planted feet, beyond the walk's alone", " mm/s", most=0.1),
        Measure("Depth of the body's spheres in any box", " mm", most=0),
        Measure("Step that the other units add, where any starts or ends", " m/s"),
        Measure("Step where a walk starts or ends", " m/s"),
        Measure("For scale: the largest step within the smoothest walk", " m/s"),
    )
    cases = {}
    for graph in dict.fromkeys(each["graph"] for each in runs):
        own = np.array([list(each["figures"].values()) for each in runs if each["graph"] == graph])
        least, most = own.min(axis=0), own.max(axis=0) * [1, 1e3, 1e3, 1, 1e3, 1e3, 1, 1, 1]
        cases[f"{graph} graph, {len(own)} runs"] = (least[0], *most[1:-1], least[-1])
    return by_measure("The worst run's", measures, cases)


def lifts(run: BenchRun) -> Rows:
    run.needs("rigs")
    runs = recorded(run, "director/test_director_reach.py").all("lift")
    measures = (
        Measure("Box raised", " cm", ".0f", least=20),
        Measure("Shelf", " m"),
        Measure("Cube off it", " mm", ".1f", most=3),
        Measure("Weight beyond the feet", " mm", ".0f", most=0),
        Measure("Knee", "°", ".0f", most=155),
        Measure("Shin over foot", "°", ".0f", most=45),
        Measure("Toes slide", " mm", ".1f", most=2),
        Measure("Body in the prop", " mm", ".0f", most=10),
    )
    return by_case("Rig", measures, {each["rig"]: each["figures"] for each in runs})


def solvers(run: BenchRun) -> Rows:
    graph = demo_graph()
    character = Character(graph.take.figure, 30.0, graph)
    cases: dict[str, list[Value]] = {}
    for name, task in (("Cube", tasks.cube_task()), ("Drill", tasks.drill_task())):
        rehearse = partial(_rehearse, character, task)
        realtime = rehearse()
        solve = partial(_solve, realtime, character.physique)
        offline, seconds = solve(), len(realtime.postures) / realtime.rate
        times = medians(run, {"realtime": rehearse, "offline": solve}, 3, time.process_time)
        before, after = (jerks(r) | discomfort(r, character.physique) for r in (realtime, offline))
        cases[f"{name}, {seconds:.0f} s"] = [
            *(seconds / taken for taken in times.values()),
            *(after[each] / before[each] for each in before),
        ]
    measures = (
        Measure("Real-time mode, faster than the take plays", "×", ".1f", least=5),
        Measure("The offline solver after it, likewise", "×", ".1f"),
        *(Measure(f"Offline against real-time: {each}", "×", most=1) for each in before),
    )
    return by_measure("", measures, cases)


def chores(count: int) -> Callable[[], Rehearsal]:
    """Make a run of `count` instructions, whose units are quick, so that the schedule tells.

    Each lap of five ends where it began, and pauses as a take does at its end. So ten times the
    instructions are ten times the steps.
    """
    graph = demo_graph()
    told: list[dict[str, Any]] = []
    for lap in range(count // 5):
        start = f"back{lap - 1}:end + {TAIL_SECONDS}" if lap else 0
        told += [
            {"type": "walk", "target": "Table", "id": f"go{lap}", "start": start},
            {"type": "gaze", "target": "Cube", "start": f"go{lap}:start", "duration": 1},
            {"type": "idle", "duration": 0.5, "id": f"wait{lap}"},
            {"type": "gaze", "target": "Spot", "start": f"wait{lap}:start", "duration": 0.5},
            {"type": "walk", "target": "Home", "heading": 0, "id": f"back{lap}"},
        ]
    character = Character(graph.take.figure, 30.0, graph)
    home = Thing("Home", Place(np.zeros(3), rotation.IDENTITY))
    scene = tasks.cube_task().scene.with_things(home)
    return partial(_rehearse, character, tasks.DemoScene(scene, told))


def jerks(rehearsal: Rehearsal) -> dict[str, float]:
    """Measure RMS jerk in m/s³ and rad/s³, without fingers and toes, which no solver turns."""
    take = rehearsal.postures.take(rehearsal.rate)
    turned = rotation.to_rotvec(rotation.relative(take.rotations[:-1], take.rotations[1:]))
    hands, found = take.figure.pair("hand"), {}
    joints = Joints.of(take.figure).turning
    for name, steps in (("position", np.diff(take.heads, axis=0)), ("angle", turned)):
        squares = ((np.diff(steps, 2, axis=0) * take.rate**3) ** 2).sum(axis=-1)
        found[f"joints' {name} jerk"] = float(squares[:, joints].mean() ** 0.5)
        found[f"wrists' {name} jerk"] = float(squares[:, hands].mean() ** 0.5)
    return found


def discomfort(rehearsal: Rehearsal, physique: Physique) -> dict[str, float]:
    """Measure a step's mean squared joint load and elongation, tracing the lines in full."""
    linkage = Linkage(Joints.of(rehearsal.postures.figure), rehearsal.postures)
    load = comfort.Load(rehearsal, physique, np.ones(len(linkage)))(linkage).values
    segments = comfort.segments_of(linkage.posture.figure)
    stretch = comfort.elongations(linkage.turns(*segments)).clip(0)
    return {
        "joint load": float((load**2).sum(axis=1).mean()),
        "elongation": float((stretch**2).sum(axis=1).mean()),
    }


def _rehearse(character: Character, task: tasks.DemoScene) -> Rehearsal:
    told = read_instructions(task.instructions, units.registered)
    return finish(direct(character, task.scene, Placement(np.zeros(2), 0.0), told))


def _solve(rehearsal: Rehearsal, physique: Physique) -> Rehearsal:
    return finish(optimise(rehearsal, physique))


TABLES = [
    BenchTable("The two tasks", layouts, minutes=3.5),
    BenchTable("Lifts from the floor", lifts, minutes=1.5),
    BenchTable("The two solvers", solvers, is_timed=True),
]
