"""The paper's two tasks in random layouts, with the demo's graph and with one of ACCAD's clips."""

from functools import cache

import numpy as np
import pytest
from conftest import EVERY, IS_THOROUGH
from director_scenes import deepest, demo_character, step_of
from recorded_takes import read_takes

from winded.core.contact import detection
from winded.core.demo import tasks
from winded.core.director import units
from winded.core.director.directing import direct
from winded.core.director.handling import hand
from winded.core.director.instructions import read_instructions
from winded.core.director.posture import Posture
from winded.core.director.scene import Place
from winded.core.director.unit import Character, Step, Unit
from winded.core.graph.building import build
from winded.core.graph.generating import Placement
from winded.core.graph.model import LibraryClip
from winded.core.progress import finish

pytestmark = pytest.mark.corpus
SEEDS = [None, *range(0, 20, EVERY)]


@cache
def recorded_character(folder):
    files = sorted(folder.glob("*.bvh"))
    entries = [LibraryClip(f.stem, take) for f, take in zip(files, read_takes(files), strict=True)]
    figure = entries[0].take.figure
    return Character(figure, 30.0, finish(build(figure, entries)))


def slide(postures, planted):
    """The mean speed of the sole points that are `planted`, in m/s."""
    speeds = np.linalg.norm(np.diff(postures.take(30).soles()[..., :2], axis=0), axis=-1) * 30
    return speeds[planted[1:] & planted[:-1]].mean()


def with_the_walks_alone(task, character):
    course = []

    class Witness(Unit):
        type, is_open_ended = "witness", True

        def step(self, state):
            course.append(state.course[0])
            return Step(state.current)

    told = read_instructions(
        [*task.instructions, {"type": "witness"}], units.registered | {"witness": Witness}
    )
    done = finish(direct(character, task.scene, Placement(np.zeros(2), 0.0), told))
    return done, Posture.stacked(course)


def measured(task, character):
    done, walks = with_the_walks_alone(task, character)
    assert done.warnings == []
    (name, track), figure = *done.tracks().items(), character.figure
    thing, taken = task.scene[name], step_of(done, "take", "stroke")
    (role,) = done.scenes[taken][name].hands
    palm = thing.place.inverse().point(
        Place.of(done.postures[taken], role).point(hand.palm(figure, role))
    )
    if name == "Cube":
        grip = abs((np.abs(palm) - thing.bounds[1]).max())
        miss = np.linalg.norm(track.position[-1] - task.scene["Spot"].position)
    else:
        grip = np.linalg.norm(palm - thing.marks["grip"].position)
        working = slice(step_of(done, "drill", "ready"), step_of(done, "drill", "stroke"))
        tips = track.point(thing.marks["tip"].position)[working]
        miss = np.linalg.norm(tips - task.scene["Screw"].position, axis=1).max()

    planted = detection.detect(walks.take(30).soles(), 30, figure.size)
    # A step in velocity shows as a second difference of the joints' positions.
    added, own = (
        np.linalg.norm(np.diff(heads, 2, axis=0), axis=-1).max(axis=1) * 30
        for heads in (done.postures.heads - walks.heads, walks.heads)
    )
    joins = [event for event in done.events if event.type in ("start", "end")]
    around = np.clip(np.add.outer([event.step for event in joins], [-2, -1, 0]), 0, len(own) - 1)
    of_walks = [event.id in ("go", "carry") for event in joins]
    return {
        "overlap s": (step_of(done, "go", "end") - step_of(done, "take", "start")) / 30,
        "grip m": grip,
        "miss m": miss,
        "prop's acceleration m/s2": np.linalg.norm(np.diff(track.position, 2, axis=0), axis=1).max()
        * 900,
        "slide beyond the walk's m/s": slide(done.postures, planted) - slide(walks, planted),
        "depth m": deepest(done, without=[name]),
        "step that units add at a join m/s": added[around].max(),
        "step at a walk's ends m/s": own[around[of_walks]].max(),
        "step within a walk m/s": own.max(),
    }


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", [tasks.cube_task, tasks.drill_task])
def test_a_task_is_done_in_any_layout(request, task, seed, record_property):
    """Each graph gets half of the layouts, unless the run is thorough."""
    is_recorded = (seed is None or seed % 2 == 0) == (task is tasks.cube_task)
    for recorded in (False, True) if IS_THOROUGH else (is_recorded,):
        folder = request.getfixturevalue("data") / "mocap" / "accad" if recorded else None
        figures = measured(task(seed), recorded_character(folder) if folder else demo_character())
        record_property("task", {"graph": "ACCAD's" if recorded else "Demo", "figures": figures})
        overlap, grip, miss, acceleration, slid, depth, added, at_ends, within = figures.values()
        assert overlap > 0.5
        assert max(grip, miss) < 0.01
        assert acceleration < 15
        assert slid < 1e-4
        assert depth < 0.01
        assert max(added, at_ends) < within / 2
