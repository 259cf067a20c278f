"""Gaze, fatigue, and users' own units."""

from dataclasses import replace

import numpy as np
import pytest
from director_scenes import run, step_of
from manual import blocks
from tiring import analysed_and_sagged

from winded import api
from winded.core import rotation
from winded.core.arrays import X, Y, Z, angle_between, norm
from winded.core.demo.tasks import box
from winded.core.director import units
from winded.core.director.scene import Place, Scene, Thing
from winded.core.director.springs import Spring
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.shot import Shot
from winded.core.motion.recordings import clip_of

SMALL, LARGE = (0.08, 0.08, 0.08), (0.45, 0.3, 0.25)


def at(*position):
    return Place(np.array(position, float), rotation.IDENTITY)


def points(**places):
    return Scene({name: Thing(name, at(*place)) for name, place in places.items()})


def table_with(sides, mass):
    table = Thing("Table", at(0, -0.7, 0.83), box((1.2, 0.66, 0.04)))
    thing = Thing("Thing", at(0, -0.53, 0.85 + sides[2] / 2), box(sides), mass=mass)
    return points(Away=(0, 4, 0)).with_things(table, thing)


def miss(posture, point):
    """The angle in degrees between the face's direction and `point`."""
    head = Place.of(posture, "head")
    sight = np.asarray(point) - head.point(0.08 * Z)
    return np.degrees(angle_between(rotation.rotate(head.rotation, -Y), sight))


def spin(postures, role):
    """The angular speed, in degrees a second."""
    turns = postures.rotation(role)
    return np.degrees(rotation.to_rotvec(rotation.relative(turns[:-1], turns[1:]))) * 30


def idle(seconds):
    return {"type": "idle", "duration": seconds}


@pytest.fixture(autouse=True)
def _own_registry():
    before = dict(units.registered)
    yield
    units.registered.clear()
    units.registered.update(before)


def test_a_spring_follows_the_closed_form():
    spring, times = Spring(7.0, 30.0), np.arange(1, 40) / 30
    spring.follow(0.0)
    values = [spring.follow(1.0) for _ in times]
    assert np.allclose(values, 1 - (1 + 7 * times) * np.exp(-7 * times))


@pytest.mark.parametrize("point", [(1.5, -1.5, 1), (-2, -1, 2.4), (0, -1.5, 0.5)])
def test_a_gaze_finds_its_target_and_leaves_the_legs(point):
    scene = points(A=point)
    plain, looking = (
        run(scene, [idle(2), *more]).postures for more in ([], [{"type": "gaze", "target": "A"}])
    )
    assert miss(plain[-1], point) > 25
    assert miss(looking[-1], point) < 2
    assert np.allclose(plain.position("foot.L"), looking.position("foot.L"))
    chest = rotation.relative(plain.rotation("chest"), looking.rotation("chest"))
    assert np.degrees(rotation.angle(chest)).max() < 14


def test_a_later_gaze_takes_over_and_hands_back():
    scene = points(A=(2, -1, 1.6), B=(-2, -1, 1))
    told = [
        idle(5),
        {"type": "gaze", "target": "B", "start": 1.5, "duration": 1.5},
        {"type": "gaze", "target": "A"},
    ]
    postures = run(scene, told).postures
    for step, name in ((40, "A"), (88, "B"), (145, "A")):
        assert miss(postures[step], scene[name].position) < 3


def test_half_a_gaze_turns_half_way():
    point = (2, -2, 1.6)
    misses = [
        miss(
            run(points(A=point), [{"type": "gaze", "target": "A", "weight": w}]).postures[-1], point
        )
        for w in (0, 0.5)
    ]
    assert misses[1] == pytest.approx(misses[0] / 2, abs=2)


@pytest.mark.parametrize("path", ["round", "over"])
def test_a_target_that_passes_behind_makes_no_snap(path):
    def circling(scene, step):
        sine, cosine = np.sin(step / 20), np.cos(step / 20)
        place = at(sine, -cosine, 1.6) if path == "round" else at(0, -cosine, 1.6 + sine)
        return scene.with_things(replace(scene["A"], place=place))

    told = [idle(5), {"type": "gaze", "target": "A"}]
    postures = run(points(A=(0, -1, 1.6)), told, animate=circling).postures
    neck = rotation.relative(postures.rotation("chest"), postures.rotation("head"))
    assert 50 < np.degrees(rotation.angle(neck)).max() < 92
    assert norm(spin(postures, "head")).max() < 300
    assert norm(np.diff(spin(postures, "head"), axis=0)).max() < 90


def test_a_tired_head_still_looks():
    point, tired = (1, -3, 1.6), {"type": "fatigue", "fatigue": 0.6}
    nodding, looking = (
        miss(run(points(A=point), [tired, *more]).postures[-1], point)
        for more in ([], [{"type": "gaze", "target": "A"}])
    )
    assert nodding > 30
    assert looking < 7


def kinetics_of(rehearsal):
    clip = clip_of(rehearsal.postures.take(30.0))
    return Shot.of_clip(clip).kinetics()


@pytest.mark.parametrize("first", [idle(5), {"type": "walk", "target": "A"}], ids=["idle", "walk"])
@pytest.mark.parametrize("level", [0.3, 0.6])
def test_fatigue_looks_like_a_bake(first, level):
    scene, dials = points(A=(1, -6, 0)), {"fatigue": level, "breath": 0}
    fresh, tired = (
        kinetics_of(run(scene, [first, *more])) for more in ([], [{"type": "fatigue", **dials}])
    )
    _, sag = analysed_and_sagged(fresh, Settings(quality="exact").updated(dials))
    baked = sag.on_body(fresh.body, fresh.source).joint_positions(fresh.body)
    source, directed = (p.source.joint_positions(p.body) for p in (fresh, tired))
    sag, gap = norm(baked - source).mean(), norm(baked - directed).mean()
    assert gap < 0.4 * sag


def test_fatigue_keeps_the_feet_and_fades_only_when_aborted():
    tired = {"type": "fatigue", "fatigue": 0.6}
    fresh, lasting, passing = (
        run(points(), [idle(4), *more]).postures
        for more in ([], [tired], [{**tired, "start": 0.5, "duration": 1.5}])
    )
    for postures in (lasting, passing):
        for foot in ("foot.L", "foot.R"):
            assert norm(postures.position(foot) - fresh.position(foot)).max() < 1e-4
    lasts, passes = (norm(p.position("head") - fresh.position("head")) for p in (lasting, passing))
    assert lasts.min() > 0.08
    assert passes[:16].max() < 1e-6 and passes[55] > 0.08 and passes[95:].max() < 1e-6
    assert np.abs(np.diff(passes, 2)).max() < 0.002


def test_no_fatigue_changes_nothing():
    fresh, same = (
        run(points(), [idle(1), *more]).postures
        for more in ([], [{"type": "fatigue", "fatigue": 0, "build_up": 0}])
    )
    assert np.allclose(fresh.heads, same.heads, atol=1e-6)


def holding(sides, mass, hand="right", leaves=True, **dials):
    told = [
        {"type": "pick_up", "target": "Thing", "hand": hand, "start": 0.5},
        {"type": "walk", "target": "Away"} if leaves else {**idle(4), "start": "pick_up:end"},
        {"type": "fatigue", "fatigue": 0.1, "build_up": 10, "tremor": 0, **dials},
    ]
    return run(table_with(sides, mass), told)


@pytest.mark.parametrize(("sides", "hand"), [(SMALL, "right"), (LARGE, "both")])
def test_a_mass_tires_sooner_and_hangs_lower(sides, hand, monkeypatch):
    fatigued = []
    monkeypatch.setattr(units.Fatigue, "close", lambda u: fatigued.append(u.online.fatigued))
    light, heavy = holding(sides, 0.2, hand), holding(sides, 12, hand)
    trunk, right_elbow = 1, 7
    assert (fatigued[1] - fatigued[0])[[trunk, right_elbow]].min() > 0.03
    things = [rehearsal.scenes[-1]["Thing"] for rehearsal in (light, heavy)]
    # Under a box the back arches, which takes up some of the fall.
    assert things[0].position[2] - things[1].position[2] > (0.02 if hand == "both" else 0.05)
    assert angle_between(rotation.rotate(things[1].place.rotation, Z), Z) < np.radians(5)

    taken = step_of(heavy, "pick_up", "stroke")
    wrists = [rehearsal.postures.position("hand.R")[taken - 5 :] for rehearsal in (light, heavy)]
    assert norm(np.diff(wrists[1] - wrists[0], 2, axis=0)).max() * 30**2 < 2.5
    if hand == "both":
        postures = heavy.postures[taken:]
        assert np.ptp(norm(postures.position("hand.L") - postures.position("hand.R"))) < 1e-3


def test_what_is_held_does_not_sink_into_the_table():
    fresh, tired = (holding(LARGE, 15, "both", False, fatigue=f, build_up=0) for f in (0, 0.6))
    assert norm(tired.postures.position("head") - fresh.postures.position("head"))[-1] > 0.1
    assert min(scene["Thing"].position[2] for scene in tired.scenes) > 0.85 + LARGE[2] / 2 - 0.01


def test_a_pinned_hand_is_spared_most_of_the_slump():
    fresh, tired = (holding(SMALL, 1, fatigue=level, build_up=0) for level in (0, 0.6))
    gaps = norm(tired.postures.position("head") - fresh.postures.position("head"))
    ready = step_of(tired, "pick_up", "ready")
    assert gaps[ready] < 0.2 * gaps[0]
    assert np.allclose(*(r.postures.position("hand.R")[ready] for r in (fresh, tired)), atol=1e-3)


def test_instruction_keys_override_a_preset():
    heads = [
        run(points(), [idle(1), {"type": "fatigue", **keys}]).postures.position("head")[-1, 2]
        for keys in ({"preset": "exhausted"}, {}, {"preset": "exhausted", "lambdas": {"trunk": 0}})
    ]
    assert heads[0] < min(heads[1:]) - 0.01


@pytest.mark.parametrize(
    ("told", "words"),
    [
        ({"type": "gaze"}, "no target"),
        ({"type": "gaze", "target": "B"}, "no object 'B'"),
        ({"type": "gaze", "target": "A", "weight": 2}, "weight must be from 0 to 1"),
        ({"type": "fatigue", "fatigue": 30}, "from 0 to 0.9"),
        ({"type": "fatigue", "preset": "Sleepy"}, "no preset 'Sleepy'"),
        ({"type": "fatigue", "lambdas": {"tail": 1}}, "no joint 'tail'"),
    ],
)
def test_bad_values_are_refused(told, words):
    with pytest.raises(api.WindedError, match=f"Instruction '{told['type']}'.*{words}"):
        run(points(A=X), [told])


def test_the_manuals_unit_waves():
    for _ in range(2):
        exec(blocks("docs/units.md", "python")[0], {})
    told = [idle(4), {"type": "wave", "hand": "left", "waves": 2, "start": 0.5}]
    fresh, waving = run(points(), told[:1]), run(points(), told)
    raised, ended = (step_of(waving, "wave", kind) for kind in ("raised", "end"))
    wrists = waving.postures.position("hand.L")
    assert (wrists[raised : raised + 36, 2] > waving.postures.position("neck")[0, 2]).all()
    assert np.ptp(wrists[raised : raised + 36, 0]) > 0.15
    assert np.allclose(wrists[ended:], fresh.postures.position("hand.L")[ended:])
    assert np.allclose(waving.postures.position("hand.R"), fresh.postures.position("hand.R"))


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"type": None}, "needs a word"),
        ({"type": "Pick Up"}, "Winded's own"),
        ({"type": "carry"}, "Winded's own"),
        ({"step": api.Unit.step}, "does nothing"),
        ({"priority": "high"}, "priority must be a number"),
        ({"blend_seconds": 0}, "above 0"),
        ({"keys": "hand"}, "keys must be a tuple"),
        ({"events": ("Raised",)}, "lower-case"),
        ({"__init__": lambda self, speed: None}, "no arguments"),
    ],
)
def test_faulty_classes_are_refused(members, words):
    sound = {"type": "nod", "step": lambda self, state: api.Step(state.current)}
    with pytest.raises(api.WindedError, match=words):
        api.register_unit(type("Nod", (api.Unit,), sound | members))
    assert "nod" not in units.registered


def test_only_classes_are_registered():
    with pytest.raises(api.WindedError, match="derives from Unit"):
        api.register_unit(api.Unit())
