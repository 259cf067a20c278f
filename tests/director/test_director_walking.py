"""Walking round things, standing, and playing clips."""

from dataclasses import replace

import numpy as np
import pytest
from director_scenes import demo_character, run, step_of
from recorded_takes import read_takes

from winded.core import rotation
from winded.core.arrays import Z, norm
from winded.core.demo import tasks
from winded.core.demo.tasks import box
from winded.core.director.handling import carrying
from winded.core.director.obstacles import Obstacles
from winded.core.director.scene import Place, Scene, Thing
from winded.core.director.unit import Character
from winded.core.director.walking.outlines import Outlines
from winded.core.errors import WindedError
from winded.core.graph.building import build
from winded.core.graph.model import LibraryClip
from winded.core.progress import finish
from winded.core.rotation import yaw
from winded.core.skeleton.collision import CollisionProxy


def thing(name, x, y, *parts, z=0.0):
    place = Place(np.array([x, y, z], float), rotation.IDENTITY)
    return Thing(name, place, np.concatenate([np.zeros((0, 3, 3)), *parts]))


def scene_of(*things, floor=0.0):
    return Scene({thing.name: thing for thing in things}, floor)


def room(door):
    """A room round the origin, with a door at (1.5, -3), and a floor and a ceiling of 100 m."""
    return thing(
        "Room",
        0,
        0,
        *(box((100, 100, 0.2), (0, 0, z)) for z in (-0.1, 2.6)),
        *(box((0.15, 6, 2.5), (x, 0, 1.25)) for x in (-3, 3)),
        box((6, 0.15, 2.5), (0, 3, 1.25)),
        box((4.5 - door / 2, 0.15, 2.5), (-0.75 - door / 4, -3, 1.25)),
        box((1.5 - door / 2, 0.15, 2.5), (2.25 + door / 4, -3, 1.25)),
        box((6, 0.15, 0.45), (0, -3, 2.275)),
    )


def walk(target="Goal", **values):
    return {"type": "walk", "target": target, **values}


GOAL = scene_of(thing("Goal", 0, -4))


def least_gap(rehearsal, steps=slice(None)):
    postures, scene = rehearsal.postures[steps], rehearsal.scenes[steps][0]
    spheres = CollisionProxy.of(postures).spheres()
    for held in scene.held:
        spheres += carrying.load_spheres(postures, held)
    bounds = np.array([postures.root.min(axis=0) - 1.1, postures.root.max(axis=0) + 1.1])
    return Obstacles.within(scene, bounds).gaps(spheres, 0.05).min()


def sliding(rehearsal):
    """The fastest that any foot goes while it is flat on the floor, in m/s."""
    soles = rehearsal.postures.take(rehearsal.rate).soles()
    is_down = (soles[..., 2] - rehearsal.scenes[0].floor < 0.003).all(axis=2)
    speeds = norm(np.diff(soles[..., :2], axis=0)).min(axis=2) * rehearsal.rate
    return speeds[is_down[1:] & is_down[:-1]].max()


def jolts(rehearsal):
    """The greatest change in any joint's velocity at each step, in m/s."""
    changes = norm(np.diff(rehearsal.postures.heads, 2, axis=0)).max(axis=1) * rehearsal.rate
    return np.pad(changes, 1)


def check_joins(rehearsal):
    for event in rehearsal.events:
        assert jolts(rehearsal)[max(event.step - 1, 0) : event.step + 2].max() < 0.15, event
    assert sliding(rehearsal) < 0.25  # as a shuffling foot leaves the floor


def check_stands(rehearsal):
    soles = rehearsal.postures.take(rehearsal.rate).soles()[-1]
    np.testing.assert_allclose(soles[..., 2], rehearsal.scenes[0].floor, atol=0.015)
    assert 0.12 < norm(soles[0, 0] - soles[1, 0]) < 0.35


def check_task(task, character=None):
    told = [i for i in task.instructions if i["type"] not in ("gaze", "fatigue")]
    done = run(task.scene, told, character)
    assert not done.warnings
    assert step_of(done, "take", "start") < step_of(done, "go", "end") - 15
    assert least_gap(done, slice(step_of(done, "take", "start"))) > 0
    carried = slice(step_of(done, "carry", "start"), step_of(done, told[-1]["id"], "start"))
    assert least_gap(done, carried) > 0
    return done


@pytest.mark.parametrize("seed", [0, 11])
@pytest.mark.parametrize("task", [tasks.cube_task, tasks.drill_task])
def test_the_tasks_are_walked_clear_of_obstacles(task, seed):
    check_task(task(seed))


def test_a_car_boot_is_approached_from_behind():
    task = tasks.drill_task(4)
    x, y, _ = task.scene["Car"].place.inverse().point(check_task(task).postures.root[-1])
    assert abs(x) < 0.5
    assert -0.5 < y < -0.25


def test_recorded_clips_complete_the_tasks_too(data):
    files = sorted((data / "mocap/accad").glob("Male1_[AB]*.bvh"))
    entries = [LibraryClip(f.stem, take) for f, take in zip(files, read_takes(files), strict=True)]
    graph = finish(build(entries[0].take.figure, entries))
    for task in (tasks.cube_task(1), tasks.drill_task(2)):
        check_task(task, Character(graph.take.figure, 30.0, graph))


def test_obstacle_outlines_cover_only_a_range_of_heights():
    ramp = np.array([[[0, 0, 0], [4, 0, 4], [0, 4, 0]]], float)
    bounds = np.array([[-9, -9, 1], [9, 9, 2]], float)
    outlines = Outlines.within(scene_of(thing("Ramp", 0, 0, ramp)), bounds, 1.0)
    places = np.array([1j, 3 + 1j, 1.5 - 2j])
    np.testing.assert_allclose(outlines.clearance(places), [1, 1, 2], atol=0.01)


@pytest.mark.parametrize("rate", [24.0, 60.0])
def test_walks_join_at_rest_on_a_raised_floor(rate):
    scene = scene_of(thing("Goal", 2, -2, z=3), thing("Home", 0, 0, z=3), floor=3.0)
    character = replace(demo_character(), rate=rate)
    done = run(scene, [walk(heading=90), walk("Home", facing="Goal")], character)
    there = done.postures[step_of(done, "walk", "end")]
    np.testing.assert_allclose(there.root[:2], [2, -2], atol=0.05)
    assert np.degrees(yaw(there.world[0])) % 360 == pytest.approx(90, abs=12)
    assert np.degrees(yaw(done.postures.world[-1, 0])) % 360 == pytest.approx(45, abs=12)
    check_joins(done)
    check_stands(done)


@pytest.mark.parametrize("goal", [(-2, -5), (0, 5)])
def test_a_route_leaves_a_room_by_the_door(goal):
    done = run(scene_of(room(0.8), thing("Goal", *goal)), [walk()])
    np.testing.assert_allclose(done.postures.root[-1, :2], goal, atol=0.06)
    assert not done.warnings
    assert least_gap(done) > 0
    assert sliding(done) < 0.2


def test_a_route_avoids_walls_and_low_beams_but_not_high_beams():
    def widest(sides, height):
        scene = scene_of(thing("Bar", 0, -2, box(sides), z=height), GOAL["Goal"])
        return abs(run(scene, [walk()]).postures.root[:, 0]).max()

    assert 8.3 < widest((16, 0.1, 2), 1) < 9.2
    assert widest((3, 0.1, 0.1), 1.6) > 1.8
    assert widest((3, 0.1, 0.1), 2.1) < 0.15


def test_a_blocked_route_names_the_obstacle():
    with pytest.raises(WindedError, match=r"'walk': There is no way to 'Goal', as 'Room' blocks"):
        run(scene_of(room(0.4), thing("Goal", 0, -6)), [walk()])


@pytest.mark.parametrize("target", ["Bench", "Mark"])
def test_a_walk_stops_once_facing_the_near_side(target):
    bench = thing("Bench", 3, 0, box((1, 3, 0.05), (0, 0, 0.8)))
    done = run(scene_of(bench, thing("Mark", 2.8, 0, z=0.83)), [walk(target), walk(target)])
    assert 2 < done.postures.root[-1, 0] < 2.22
    assert np.degrees(yaw(done.postures.world[-1, 0])) % 360 == pytest.approx(90, abs=15)
    assert step_of(done, "walk2", "end") == step_of(done, "walk2", "start")


def test_a_path_detours_round_obstacles_and_reaches_the_target():
    path = np.array([[0, 0], [0, -6], [4, -6]], float)
    scene = scene_of(thing("Post", 0, -3, box((0.4, 0.4, 2))), thing("Goal", 6, -3))
    done = run(scene, [walk(path="Curve")], replace(demo_character(), paths={"Curve": path}))
    for point in ([0, -1], [0, -5], [2, -6], [6, -3]):
        assert norm(done.postures.root[:, :2] - point).min() < 0.2
    assert least_gap(done) > 0


def test_a_path_that_ends_in_an_obstacle_stops_before_it():
    scene = scene_of(thing("Shed", 0, -5, box((2, 2, 2))))
    done = run(scene, [walk(None, path=[[0, 0], [0, -5]])])
    assert done.postures.root[-1, 1] == pytest.approx(-3.4, abs=0.1)
    assert "'Shed' blocks the path" in done.warnings[0]


def test_a_walk_stops_within_reach_of_a_prop_on_the_floor():
    scene = scene_of(thing("Ball", 2, -2, box((0.1, 0.1, 0.1)), z=0.05))
    done = run(scene, [walk("Ball"), {"type": "pick_up", "target": "Ball"}])
    assert done.scenes[-1]["Ball"].holder


def test_a_walk_keeps_the_requested_speed():
    far = scene_of(thing("Goal", 0, -12))
    assert step_of(run(GOAL, [walk(duration=6)]), "walk", "end") == pytest.approx(180, abs=2)
    for values, speed in (({"speed": 0.9}, 0.9), ({"state": "run", "speed": 3}, 3)):
        along = -run(far, [walk(**values)]).postures.root[:, 1]
        assert 11 * 30 / ((along > 0.5) & (along < 11.5)).sum() == pytest.approx(speed, rel=0.2)


@pytest.mark.parametrize("state", ["walk", "run"])
@pytest.mark.parametrize("end", [0.2, 2.3])
def test_an_ended_walk_stops_within_two_steps(state, end):
    done = run(scene_of(thing("Goal", 0, -14)), [walk(state=state, end=end)])
    assert step_of(done, "walk", "end") < 30 * (end + 1.8)
    assert jolts(done)[step_of(done, "walk", "end") - 1 :].max() < 0.15
    whole = run(scene_of(thing("Goal", 0, -14)), [walk(state=state, end=5)])
    assert jolts(done).max() < 1.1 * jolts(whole).max()
    assert sliding(done) < max(0.2, 1.1 * sliding(whole))
    check_stands(done)


def test_a_graph_with_only_a_walk_stands_with_its_feet_together():
    demo = demo_character()
    graph = finish(build(demo.figure, [LibraryClip("Walk", demo.clips["Walk"])]))
    done = run(GOAL, [walk(heading=180)], replace(demo, graph=graph))
    np.testing.assert_allclose(done.postures.root[-1, :2], [0, -4], atol=0.06)
    check_joins(done)
    check_stands(done)


@pytest.mark.parametrize(
    ("told", "words"),
    [
        ({"type": "walk"}, "nowhere to go"),
        (walk("Gaol"), "no object 'Gaol'"),
        (walk(path="Curve"), "no curve 'Curve'"),
        (walk(path=[[0, 1], [2]]), "The path must be"),
        (walk(state="fly"), "no state 'fly'"),
        (walk(speed=1, duration=2), "both 'speed' and 'duration'"),
        ({"type": "clip"}, "no clip"),
        ({"type": "clip", "clip": "Jump", "parts": "tail"}, "no part 'tail'"),
        ({"type": "clip", "clip": "Jump", "loop": True}, "loops for ever"),
    ],
)
def test_bad_instructions_are_explained(told, words):
    with pytest.raises(WindedError, match=words):
        run(GOAL, [told])


def test_an_idle_body_breathes_on_fixed_feet_for_its_time():
    done = run(GOAL, [{"type": "idle"}, {"type": "idle", "end": 5}, walk(end=5.2)])
    assert [step_of(done, name, "end") for name in ("idle", "idle2")] == [60, 150]
    assert step_of(done, "walk", "start") == 151
    still = done.postures[:150]
    assert 0.005 < np.ptp(still.position("head"), axis=0).max() < 0.04
    assert np.ptp(still.position("foot.L"), axis=0).max() < 1e-4


@pytest.mark.parametrize("name", ["Jump", "Punch", "Throw", "Walk"])
def test_a_clip_plays_where_the_body_stands(name):
    done = run(GOAL, [walk(heading=90), {"type": "clip", "action": name}])
    clip, played = demo_character().clips[name], done.postures[step_of(done, "clip", "start") :]
    way = rotation.rotate(rotation.from_rotvec(np.pi / 2 * Z), clip.root[-1] - clip.root[0])
    assert norm(played.root[-1] - played.root[0] - way) < 0.25 + 0.15 * norm(way)
    hand = clip.figure.bone("hand.R")
    assert played.heads[:, hand, 2].max() == pytest.approx(clip.heads[:, hand, 2].max(), abs=0.06)
    check_joins(done)
    check_stands(done)


def test_a_clip_loops_at_its_speed():
    told = {"type": "clip", "clip": "Walk", "loop": True, "duration": 6}
    slow, fast = (run(GOAL, [told | {"speed": speed}]) for speed in (0.6, 1.2))
    assert fast.postures.root[-1, 1] / slow.postures.root[-1, 1] == pytest.approx(2, rel=0.1)
    check_joins(fast)
    check_stands(fast)


def test_a_clip_that_passes_through_an_obstacle_warns():
    done = run(scene_of(room(0.8)), [{"type": "clip", "clip": "Walk", "loop": True, "end": 3}])
    assert "goes through 'Room'" in done.warnings[0]
    check_stands(done)


def test_a_clip_on_an_arm_plays_over_a_walk():
    told = {"type": "clip", "clip": "Throw", "parts": "right arm", "start": 1}
    plain, mixed, half = (
        run(GOAL, [walk(), *more]).postures[:100] for more in ([], [told], [told | {"weight": 0.5}])
    )
    for role in ("foot.L", "hand.L", "head"):
        np.testing.assert_allclose(mixed.position(role), plain.position(role), atol=1e-6)
    full, less = (norm(p.position("hand.R") - plain.position("hand.R")) for p in (mixed, half))
    assert full[:32].max() < 0.01
    assert full.max() > less.max() + 0.1 > 0.3
