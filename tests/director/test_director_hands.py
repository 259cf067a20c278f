"""Reaching, picking up, putting down and using tools, from where the body stands."""

from dataclasses import replace

import numpy as np
import pytest
from director_scenes import at, deepest, run, scene_of, step_of

from winded.core import rotation
from winded.core.demo import tasks
from winded.core.director.handling import hand
from winded.core.director.scene import Place, Thing
from winded.core.errors import WindedError

MOVE = [
    {"id": "take", "type": "pick_up", "target": "Prop"},
    {"id": "put", "type": "put_down", "target": "Place"},
]
TABLE = Thing("Table", at(0, -0.7, 0), tasks.box((1.2, 0.7, 0.75), (0, 0, 0.375)))
BOARDS = np.concatenate([tasks.box((1, 0.3, 0.03), (0, 0, z)) for z in (0.4, 1.185, 1.5)])


def prop(x, y, base, sides=(0.08, 0.08, 0.08), turn=0.0):
    return Thing("Prop", at(x, y, base + sides[2] / 2, turn), tasks.box(sides))


def palm(rehearsal, role, step):
    posture = rehearsal.postures[step]
    return Place.of(posture, role).point(hand.palm(posture.figure, role))


@pytest.mark.parametrize(
    ("things", "rest", "hands"),
    [
        (
            (TABLE, prop(-0.1, -0.6, 0.75), Thing("Place", at(0.2, -0.5, 0.79))),
            (0.2, -0.5, 0.79),
            ("hand.R",),
        ),
        (
            (TABLE, prop(0.45, -0.5, 0.75, turn=0.6), Thing("Place", at(0, -0.6, 0.75))),
            (0, -0.6, 0.79),
            ("hand.L",),
        ),
        (
            (replace(TABLE, name="Place"), prop(-0.4, -0.45, 0.75, (0.07, 0.07, 0.25))),
            (0, -0.7, 0.875),
            ("hand.R",),
        ),
        (
            (prop(-0.2, -0.35, 0), Thing("Place", at(0, -0.72, 0), BOARDS)),
            (0, -0.72, 1.24),
            ("hand.R",),
        ),
        (
            (TABLE, prop(0, -0.55, 0.75, (0.4, 0.3, 0.25)), Thing("Place", at(0.2, -0.6, 0.875))),
            (0.2, -0.6, 0.875),
            ("hand.R", "hand.L"),
        ),
    ],
    ids=["to an empty", "to an empty on the surface", "a bottle", "floor to shelf", "two hands"],
)
def test_a_prop_is_picked_up_and_put_down(things, rest, hands):
    scene = scene_of(*things)
    done = run(scene, MOVE)
    taken, thing = step_of(done, "take", "stroke"), scene["Prop"]
    track = done.tracks()["Prop"]
    assert done.warnings == []
    assert done.scenes[taken]["Prop"].hands == hands
    for role in hands:
        own = thing.place.inverse().point(palm(done, role, taken))
        assert abs((np.abs(own) - thing.bounds[1]).max()) < 0.01
        held = done.postures[taken : step_of(done, "put", "stroke")]
        apart = np.linalg.norm(held.position(role) - track.position[taken:][: len(held)], axis=1)
        assert np.ptp(apart) < 0.002
    assert np.allclose(track.position[: taken + 1], thing.position)
    assert np.allclose(track.position[-1], rest, atol=0.003)
    assert rotation.rotate(track.rotation, np.array([0, 0, 1.0]))[:, 2].min() > 0.97
    assert np.abs(np.diff(track.position, 2, axis=0)).max() < 0.01
    assert deepest(done, without=["Prop"]) < 0.005
    assert np.ptp(done.postures.position("toe.L"), axis=0).max() < 0.001


def test_a_tool_is_held_by_its_grip_and_its_tip_stays_at_the_point():
    drill = replace(tasks.drill_task().scene["Drill"], place=at(-0.2, -0.45, 0.75, np.pi))
    wall = Thing("Wall", at(0, -0.8, 0), tasks.box((2, 0.1, 2), (0, 0, 1)))
    done = run(
        scene_of(TABLE, drill, wall, Thing("Screw", at(0, -0.75, 1.25))),
        [
            {"id": "take", "type": "pick_up", "target": "Drill"},
            {"id": "use", "type": "use_tool", "target": "Screw", "duration": 1},
        ],
    )
    grip = drill.place.point(drill.marks["grip"].position)
    assert np.linalg.norm(palm(done, "hand.R", step_of(done, "take", "stroke")) - grip) < 0.001
    ready, stroke = (step_of(done, "use", kind) for kind in ("ready", "stroke"))
    working = Place(*(part[ready:stroke] for part in done.tracks()["Drill"]))
    assert stroke - ready == pytest.approx(30, abs=1)
    assert np.allclose(working.point(drill.marks["tip"].position), [0, -0.75, 1.25], atol=0.001)
    assert rotation.rotate(working.rotation, np.array([0, 1.0, 0]))[:, 1].max() < -0.95
    assert deepest(done, without=["Drill"]) < 0.005


def test_a_reach_clears_obstacles_and_holds_until_its_end():
    fence = Thing("Fence", at(0, -0.36, 0), tasks.box((2, 0.02, 1.05), (0, 0, 0.525)))
    done = run(
        scene_of(fence, Thing("Point", at(-0.2, -0.6, 1.1))),
        [{"id": "r", "type": "reach", "target": "Point", "hand": "Right", "end": 3}],
    )
    assert np.allclose(palm(done, "hand.R", 88), [-0.2, -0.6, 1.1], atol=0.001)
    assert step_of(done, "r", "stroke") == 90
    assert deepest(done) < 0.005


@pytest.mark.parametrize(
    "instructions",
    [
        [MOVE[0], {"type": "walk", "target": "Table"}],
        [
            {"type": "walk", "target": "Table"},
            {"type": "walk", "path": [[0, 0]], "start": "take:end"},
            MOVE[0] | {"start": "walk:start"},
        ],
    ],
)
def test_a_walk_stops_for_the_pick_up_that_comes_next_wherever_that_is_listed(instructions):
    table = replace(TABLE, place=at(0, -3, 0))
    done = run(scene_of(table, prop(0.45, -3.1, 0.75)), instructions)
    assert step_of(done, "take", "start") < step_of(done, "walk", "end")


def moving(name, place_at):
    """Animate a thing for as long as it is not held."""

    def animate(scene, step):
        thing = scene[name]
        return scene if thing.holder else scene.with_things(replace(thing, place=place_at(step)))

    return animate


def test_a_thing_is_put_down_where_its_target_has_got_to_after_the_walk():
    far, spot = replace(TABLE, name="Far", place=at(0, 3, 0)), Thing("Place", at(0, 0, 0))
    done = run(
        scene_of(TABLE, far, prop(0, -0.5, 0.75), spot),
        [MOVE[0], {"type": "walk", "target": "Far"}, MOVE[1]],
        animate=moving("Place", lambda step: at(-0.15 if step < 150 else 0.15, 2.8, 0.79)),
    )
    assert step_of(done, "walk", "start") < 150 < step_of(done, "put", "start")
    assert np.allclose(done.scenes[-1]["Prop"].position, [0.15, 2.8, 0.79], atol=0.003)
    assert done.warnings == []


def test_a_target_that_moves_away_from_the_hand_gets_a_warning():
    sliding = moving("Prop", lambda step: at(-0.004 * step, -0.5, 0.79))
    done = run(scene_of(TABLE, prop(0, -0.5, 0.75)), MOVE[:1], animate=sliding)
    moved = 0.4 * (step_of(done, "take", "ready") - step_of(done, "take", "start"))
    assert [f"'Prop' moves by {moved:.0f} cm" in each for each in done.warnings] == [True]


PAIR = prop(0.35, -0.45, 0.75), replace(prop(-0.35, -0.45, 0.75), name="Other")
TAKE_BOTH = [MOVE[0] | {"hand": "left"}, {"type": "pick_up", "target": "Other", "hand": "right"}]


def test_the_second_of_two_things_is_put_beside_the_first():
    tray = Thing("Place", at(0, -0.45, 0.75), tasks.box((0.5, 0.14, 0.02), (0, 0, 0.01)))
    puts = [{"type": "put_down", "target": "Place", "object": thing.name} for thing in PAIR]
    last = run(scene_of(TABLE, tray, *PAIR), TAKE_BOTH + puts).scenes[-1]
    assert 0.08 < np.linalg.norm(last["Prop"].position - last["Other"].position) < 0.16


def test_a_full_hand_is_explained_by_what_that_hand_holds():
    with pytest.raises(WindedError, match="'Other' is still in hand"):
        run(
            scene_of(TABLE, *PAIR),
            [*TAKE_BOTH, {"type": "reach", "target": "Table", "hand": "right"}],
        )


def test_an_aborted_pick_up_takes_nothing():
    done = run(scene_of(TABLE, prop(0, -0.55, 0.75)), [MOVE[0] | {"end": 0.5}])
    assert [event.type for event in done.events] == ["start", "end"]
    assert done.tracks() == {}
    assert np.abs(np.diff(done.postures.position("hand.R"), 2, axis=0)).max() < 0.01


@pytest.mark.parametrize(
    ("things", "instructions", "message"),
    [
        ((), MOVE[:1], "'take': There is no object 'Prop'"),
        ((), [{"type": "reach"}], "'reach': It has no target"),
        ((prop(0, -4, 0),), MOVE[:1], "'take': .*out of reach, 3.9.* walk to it first"),
        ((prop(0, -0.4, 3),), MOVE[:1], "'take': .*out of reach.*3.04 m up"),
        (
            (prop(0, -0.55, 1), Thing("Case", at(0, -0.55, 1.04), tasks.box((0.4, 0.4, 0.4)))),
            MOVE[:1],
            "'take': .*'Case' is in the way",
        ),
        ((Thing("Place", at(0, -0.5, 1)),), MOVE[1:], "'put': .*nothing is in hand"),
        ((prop(0, -0.4, 1),), [MOVE[0], MOVE[0] | {"id": "again"}], "'again': .*in hand already"),
    ],
)
def test_what_cannot_be_done_is_explained(things, instructions, message):
    with pytest.raises(WindedError, match=message):
        run(scene_of(*things), instructions)
