"""Virtual sensors, and recognised moves as motion."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from winded.core import rotation, signals
from winded.core.arrays import X, Z, norm
from winded.core.demo.graph import demo_graph
from winded.core.formats.takes import read_recording
from winded.core.graph import generating
from winded.core.graph.building import build
from winded.core.graph.generating import Placement
from winded.core.graph.model import LibraryClip
from winded.core.graph.stitching import cuts_in
from winded.core.motion.recordings import pooled_takes
from winded.core.motion.retargeting import mirrored
from winded.core.progress import finish
from winded.core.sensors import graph_training, virtual
from winded.core.sensors.following import LiveFollower
from winded.core.sensors.reconstruction import reconstruct
from winded.core.sensors.stream import DetectedMove, moves_in
from winded.core.skeleton.take import Take

ORIGIN, G = Placement(np.zeros(2), 0.0), 9.81


def standing(frames, rate=120):
    figure = demo_graph().take.figure
    return Take(figure, rate, np.zeros((frames, 3)), rotation.identity(frames, len(figure.names)))


def move(label, start, end, arms=None, legs=None):
    return DetectedMove(start, start + 1, end, label, 1.0, arms or {}, legs or {})


def states_in(graph, made):
    return [graph.states[label] for label, _ in groupby(graph.labels[made.sources])]


def accelerations(take):
    return norm(signals.second_derivative(take.heads, take.rate))


def test_sensors_read_gravity_at_rest_and_nothing_in_a_fall():
    take, times = standing(240), np.arange(240) / 120
    assert virtual.sense(take) == pytest.approx(np.tile(G * Z, (240, 4, 1)), abs=1e-6)
    falling = replace(take, root=np.outer(-G / 2 * times**2, Z))
    assert abs(virtual.sense(falling)).max() < 1e-6


def test_a_swinging_forearm_reads_as_a_pendulum():
    take, times = standing(480), np.arange(480) / 120
    forearm, hand = (take.figure.roles[f"{part}.R"] for part in ("forearm", "hand"))
    angle, speed = 0.8 * np.sin(5 * times), 4 * np.cos(5 * times)
    take.rotations[:, forearm] = rotation.from_rotvec(np.outer(angle, X))
    radius = 0.9 * norm(take.figure.offsets[hand])
    along, across = radius * speed**2 + G * np.cos(angle), -25 * radius * angle + G * np.sin(angle)
    read = virtual.sense(take)[60:-60]
    assert read[:, 1] == pytest.approx(np.c_[0 * along, across, along][60:-60], abs=0.05)
    assert abs(read[:, [0, 2, 3]] - G * Z).max() < 1e-6


def test_a_mirrored_recording_is_that_of_the_mirrored_take():
    graph = demo_graph()
    (throw,) = (graph.take[v.start : v.stop] for v in graph.variants if v.name == "Throw")
    read, image = virtual.sense(throw), virtual.sense(mirrored(throw))
    assert abs(virtual.mirrored(read) - image).mean() < 0.1 * abs(read - image).mean()


def test_the_prior_favours_what_the_graph_joins():
    odds = graph_training.prior(demo_graph(), ["Running", "walk", "punch", "zumba"])
    assert odds[0, 1] == odds[0, 3] > odds[0, 2]


def test_moves_play_when_they_were_made_and_acts_once():
    graph = demo_graph()
    moves = [
        move("Walking", 2, 6),
        move("run", 6.2, 10),
        move("unknown", 10, 12),
        move("zumba", 12, 14),
        move("punch", 15, 22),
    ]
    made = finish(reconstruct(graph, moves, 24, Placement(np.array([3, 4]), np.pi / 2), 24))
    assert states_in(graph, made) == ["idle", "walk", "run", "walk", "idle", "punch", "idle"]
    times, names = zip(*made.markers, strict=True)
    assert (names, made.take.seconds) == (("Walking", "run", "punch"), 24)
    assert times == pytest.approx((2, 6.2, 15), abs=0.7)
    assert ["no state for zumba" in warning for warning in made.warnings] == [True]
    assert made.take.root[0, :2] == pytest.approx((3, 4), abs=0.1)
    assert made.take.root[-1, 0] > 15
    planted = graph.contacts[made.sources][:, :, 1]
    slips = norm(np.diff(made.take.soles()[:, :, 1, :2], axis=0))[planted[1:] & planted[:-1]]
    assert slips.mean() * 24 < 0.02


def test_an_act_keeps_the_performers_tempo():
    def frames_of(seconds):
        made = finish(reconstruct(demo_graph(), [move("punch", 1, 1 + seconds)], 6, ORIGIN, 30))
        return (demo_graph().labels[made.sources] == demo_graph().states.index("punch")).sum()

    assert frames_of(4) / frames_of(1) == pytest.approx(1.25 / 0.85, abs=0.06)


def test_arms_and_legs_are_weighted_apart():
    demo = demo_graph()
    takes = {v.name: demo.take[v.start : v.stop] for v in demo.variants}
    figure, bent = demo.take.figure, takes["Walk"].rotations.copy()
    elbow, hip = figure.roles["forearm.L"], figure.roles["thigh.L"]
    bent[:, elbow] = rotation.multiply(bent[:, elbow], rotation.from_rotvec(-0.6 * X))
    entries = [LibraryClip(name, takes[name]) for name in ("Idle", "Walk")]
    entries.append(LibraryClip("Bent", replace(takes["Walk"], rotations=bent), "walk"))
    graph = finish(build(figure, entries))

    def walked(arms, legs):
        weights = ({"Walk": 1 - share, "Bent": share} for share in (arms, legs))
        take = finish(reconstruct(graph, [move("walk", 0, 6, *weights)], 6, ORIGIN, 30)).take
        return rotation.angle(take.rotations[30:-30, [elbow, hip]]).mean(axis=0)

    plain = walked(0, 0)
    assert walked(1, 0) - plain == pytest.approx((0.6, 0), abs=0.03)
    assert walked(0.25, 0) - plain == pytest.approx((0.15, 0), abs=0.03)
    assert walked(0, 1) - plain == pytest.approx((0, 0), abs=0.03)


def test_following_live_answers_at_once_and_never_pops():
    graph = demo_graph()
    follower, poses, states = LiveFollower(graph, ORIGIN), [], []
    news = {30: move("walk", 0, None), 150: move("walk", 0, 4), 300: move("punch", 9, None)}
    for frame in range(450):
        if frame in news:
            follower.notify(news[frame])
        poses.append(follower.advance(1 / 30))
        states.append(follower.state)
    assert [state for state, _ in groupby(states)][-4:] == ["walk", "idle", "punch", "idle"]
    assert (states.index("walk") - 30 < 25, states.index("punch") - 300 < 15) == (True, True)
    clips = (graph.take[v.start : v.stop] for v in graph.variants if "Walk" in v.name)
    walking = Take.joined(poses[:300])
    assert accelerations(walking).max() < max(accelerations(clip).max() for clip in clips)


def test_clips_that_were_not_trained_on_drive_the_right_states(data, record_property):
    def takes(codes):
        files = [next((data / "mocap/accad").glob(f"Male1_{code}_*.bvh")) for code in codes.split()]
        read = pooled_takes([read_recording(file, 30) for file in files])
        return [LibraryClip(file.stem, take) for file, take in zip(files, read, strict=True)]

    known = takes("A1 A2 A13 B3 B6 B10 B13 B22 C01 C02 C03 C12 C15")
    graph = finish(build(known[0].take.figure, known))
    recognizer = finish(graph_training.train(graph))
    held_out = takes("A4 B1 B2 B12 C04 C05 C11")
    wanted = ["idle", "walk", "run", "walk", "idle"]
    other = finish(build(known[0].take.figure, held_out))
    performed = finish(generating.perform(other, ORIGIN, rate=30, states=wanted, seconds=20))
    random = np.random.default_rng(1)
    recording = virtual.sense(performed.take, virtual.Mounts.at_random(random))

    moves = moves_in(recognizer, recording, 30, graph_training.prior(graph, recognizer.labels))
    made = finish(reconstruct(graph, moves, performed.take.seconds, ORIGIN, 30))
    truth, played = (
        np.array(g.states)[g.labels[m.sources]][:600]
        for g, m in ((other, performed), (graph, made))
    )
    commonest = max((truth == state).mean() for state in wanted)
    record_property("frames right", ((truth == played).mean(), commonest))
    assert states_in(graph, made) == wanted
    assert (truth == played).mean() > 0.8
    jerks = accelerations(made.take)
    for cut in cuts_in(made.sources):
        blended = made.sources[max(cut - 12, 0) : cut + 12]  # blends can overlap
        clips = (graph.variants[owner] for owner in set(graph.owners[blended]))
        most = np.max([accelerations(graph.take[v.start : v.stop]).max(axis=0) for v in clips], 0)
        hardest = (jerks[max(cut - 7, 0) : cut + 5] / np.maximum(most, 1)).max()
        record_property("acceleration at a join", hardest)
        assert hardest <= 1
