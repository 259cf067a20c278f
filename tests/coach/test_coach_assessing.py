"""Scoring a performance against an exercise script, without Blender."""

import json
from dataclasses import replace
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pytest
from recorded_takes import read_takes, takes_of

from winded.core import rotation
from winded.core.body.model import Physique
from winded.core.coach import joints, report, rules, stamina
from winded.core.coach.assessing import assess
from winded.core.coach.avatar import perform
from winded.core.coach.live import LiveAssessor
from winded.core.coach.script import TOLERANCE, Script, ScriptPosture
from winded.core.coach.suggesting import suggest
from winded.core.errors import WindedError
from winded.core.motion import retargeting
from winded.core.motion.boxer import boxing_clip
from winded.core.signals import smoothstep
from winded.core.skeleton.take import Take
from winded.tools.bench import coach as bench_coach
from winded.tools.bench import datasets

RAISE = {"shoulder.L": (0, 110), "elbow.L": (10,)}
SQUAT = {"trunk": (25,), "hip.L": (80,), "hip.R": (80,), "knee.L": (90,), "knee.R": (90,)}
CURL = {"elbow.R": (120,)}


@cache
def figure():
    return takes_of([boxing_clip()], ["boxer"])[0].figure


def pose(degrees):
    angles = np.zeros(len(joints.ANGLES))
    for joint, values in degrees.items():
        angles[joints.COLUMNS[joint][: len(values)]] = np.radians(values)
    return angles


def exercise(peak, size=1.0):
    important = dict.fromkeys(peak, TOLERANCE)
    keys = ("Start", 0, 0), ("Peak", 1.5, size), ("End", 3, 0)
    return Script("Test", tuple(ScriptPosture(n, t, s * pose(peak), important) for n, t, s in keys))


def played(script):
    """Play the script's exact angles, without the foot lock that the avatar would add."""
    return acted(script.angles_at(np.arange(round(script.seconds * 30) + 1) / 30))


def acted(angles):
    body, turns = figure(), joints.to_turns(angles)
    local = rotation.identity(len(angles), len(body.names))
    for index, joint in enumerate(joints.JOINTS):
        local[:, body.bone(joints.ROLE_OF[joint])] = turns[:, index]
    return Take(body, 30.0, np.tile([0, 0, body.hip_height], (len(angles), 1)), local)


def waiting(take, frames):
    return take[np.zeros(frames, int)]


def at_speed(take, speed):
    return take.at(np.arange(0, take.seconds, speed / take.rate), take.rate)


def test_the_five_fuzzy_memberships_overlap_and_sum_to_one():
    excess = np.linspace(-4, 4, 801)
    shares = rules.memberships(excess)
    assert np.allclose(shares.sum(axis=1), 1) and (shares.max(axis=0) == 1).all()
    assert ((shares > 0).sum(axis=1) == 2).any()
    assert rules.grade(np.array([0, -1, 1.55, -1.55, 2, 9])).tolist() == [1, 1, 0.5, 0.5, 0, 0]


@pytest.mark.parametrize("speed", [0.4, 0.7, 1.0, 2.0])
def test_a_change_of_speed_is_reported_as_tempo_and_not_as_error(speed):
    script = exercise(SQUAT)
    found = assess(script, at_speed(played(script), speed))
    assert found.score > 0.98 and found.count == 1
    assert found.tempo == pytest.approx(speed, rel=0.06)
    advice = [] if speed == 1 else ["speed up" if speed < 1 else "slow down"]
    assert [hint.partition(":")[0] for hint in found.hints] == advice


@pytest.mark.parametrize("only_at_peak", [False, True])
@pytest.mark.parametrize(
    ("peak", "joint", "error", "hint"),
    [
        (RAISE, "shoulder.L", (0, 30), "lower your left arm 30°"),
        ({"shoulder.L": (90,)}, "shoulder.L", (-30,), "your left arm 30°"),
        (RAISE, "elbow.R", (30,), "straighten your right elbow 30°"),
        (RAISE, "trunk", (0, 30), "lean 30° to your right"),
        (RAISE, "hip.R", (0, 30), "bring your right leg 30° further in"),
        (SQUAT, "knee.L", (30,), "straighten your left knee 30°"),
        (SQUAT, "hip.R", (-30,), "bend your right hip 30° more"),
        (SQUAT, "trunk", (30,), "lean 30° further back"),
        (CURL, "elbow.R", (30,), "straighten your right elbow 30°"),
        (CURL, "wrist.R", (0, 30), "bend your right wrist 30° back"),
    ],
)
def test_an_error_reddens_its_joint_alone(peak, joint, error, hint, only_at_peak):
    script, times = exercise(peak), np.arange(91) / 30
    share = smoothstep((1.2 - np.abs(times - 1.5)) / 0.9) if only_at_peak else np.ones(91)
    found = assess(script, acted(script.angles_at(times) + share[:, None] * pose({joint: error})))
    assert [j for j, grade in found.joints.items() if grade < rules.GREEN] == [joint]
    assert found.joints[joint] < rules.RED
    assert found.frame_scores[45, joints.JOINTS.index(joint)] < rules.RED
    assert hint in found.hints[0] and found.count == 1 and not found.is_mirrored


def test_the_score_falls_with_the_range_and_the_difficulty():
    script = exercise(RAISE)
    takes = [played(exercise(RAISE, size)) for size in (0.99, 0.97, 0.9, 0.82, 0.5, 0.2, 0)]
    found = [assess(script, take) for take in takes]
    assert (np.diff([1, *(each.score for each in found), 0]) < 0).all()
    assert found[3].hints == ["raise your left arm 20° higher"]
    assert found[-1].score < 0.1 and not found[-1].repetitions
    assert "No repetition" in found[-1].warnings[0]
    easy, hard = (assess(script, takes[3], level) for level in ("easy", "Hard"))
    assert easy.score > found[3].score > hard.score
    assert assess(script, played(exercise(SQUAT))).score < 0.1
    with pytest.raises(WindedError, match="easy, normal, hard"):
        assess(script, takes[0], "brutal")
    with pytest.raises(WindedError, match="too short"):
        assess(script, takes[0][:1])


def test_repetitions_are_counted_among_waits_holds_and_sides():
    script = replace(exercise(RAISE), repetitions=5)
    whole, other = played(script), played(script.mirrored())
    held = whole[np.r_[:45, [45] * 90, 45:91]]
    small = played(exercise(RAISE, 0.4))
    take = Take.joined([waiting(whole, 100), whole, other, small, held, waiting(whole, 50)])
    found = assess(script, take)
    assert [r.is_whole for r in found.repetitions] == [True, True, False, True]
    assert [r.is_mirrored for r in found.repetitions] == [False, True, False, False]
    assert [r.score > 0.98 for r in found.repetitions] == [True, True, False, True]
    assert found.repetitions[0].start == pytest.approx(100 / 30, abs=0.2)
    assert found.coach_times[145] == pytest.approx(1.5, abs=0.1)
    assert "3 of the 5" in found.warnings[0]

    live = LiveAssessor(script)
    told = [live.push(take[frame : frame + 1]) for frame in range(len(take))]
    assert [told[frame].count for frame in (99, 195, 286, 377, -1)] == [0, 1, 2, 2, 3]
    assert min(each.scores.min() for each in told[:280]) > rules.GREEN
    assert told[236].is_mirrored and not told[145].is_mirrored
    assert any("raise your left arm" in each.hint for each in told[282:373])


def test_the_other_side_is_allowed_unless_it_is_forbidden():
    script = exercise(RAISE)
    take = played(exercise(RAISE, 0.75).mirrored())
    found = assess(script, take)
    assert found.is_mirrored and "other side" in found.warnings[0]
    assert found.hints[0].startswith("raise your right arm")
    assert assess(script, take, mirror=False).score < 0.1 < found.score


def test_facing_rate_and_sitting_do_not_matter():
    script = exercise(RAISE)
    sitting = pose(dict.fromkeys(("hip.L", "hip.R", "knee.L", "knee.R"), (85,)))
    take = acted(script.angles_at(np.arange(91) / 30) + sitting)
    take.rotations[:, 0] = rotation.from_rotvec(np.array([0, 0, 2.5]))
    found = assess(script, take.resampled(50))
    assert found.score > 0.99 and "knee.L" not in found.joints and "sits" in found.warnings[0]
    assert found.frame_scores.shape == (151, len(joints.JOINTS))


def test_a_posture_that_is_only_held_is_judged_too():
    keys = [ScriptPosture("T", time, pose(RAISE), {"shoulder.L": TOLERANCE}) for time in (0, 2)]
    script = Script("Hold", tuple(keys))
    assert assess(script, played(script)).score > 0.99
    assert assess(script, acted(np.zeros((60, len(joints.ANGLES))))).score < 0.5
    assert LiveAssessor(script).push(played(script)).hint == ""


def test_a_held_arm_tires_its_shoulder_and_a_heavy_one_sooner():
    out = acted(np.tile(pose({"shoulder.L": (0, 90)}), (60, 1)))
    light, heavy = (stamina.sustainable(out, Physique(mass=mass)) for mass in (70, 120))
    assert 10 < heavy["shoulder.L"] < light["shoulder.L"] < 1000
    assert light["shoulder.R"] == np.inf and stamina.in_words(np.inf) == "no limit"


def test_reports_hold_each_repetition_and_keep_text_as_text(tmp_path):
    hostile = "<script>alert(1)</script>"
    script = exercise(RAISE)
    script = Script(hostile, tuple(replace(p, name=hostile) for p in script.postures))
    found = assess(script, perform(exercise(RAISE, 0.8), figure(), 30, repetitions=2))
    report.save(found, tmp_path / "report.html")
    report.save(found, tmp_path / "report.json")
    page, parser, tags = (tmp_path / "report.html").read_text("utf-8"), HTMLParser(), []
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page)
    assert tags.count("svg") == 2 and not {"script", "img", "link"} & set(tags)
    assert "not a medical device" in page and "Raise your left arm" in page
    stored = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert (stored["version"], stored["exercise"], stored["score"]) == (1, hostile, found.score)
    assert [p["score"] < 0.8 for p in stored["repetitions"][1]["postures"]] == [False, True, False]
    with pytest.raises(WindedError, match=r"\.html or \.json"):
        report.save(found, tmp_path / "report.pdf")


def test_a_long_routine_matches_its_own_script(data):
    take = read_takes([data / "mocap" / "clips" / "wave.bvh"])[0][:450]
    script = suggest(take)
    assert assess(script, take).score >= 0.98
    assert assess(script, at_speed(take, 0.7)).score >= 0.9
    assert assess(script, retargeting.retarget(take, figure())).score >= 0.9


def test_recorded_mistakes_score_lower(data):
    recorded = datasets.uiprmd(data, subjects=(1, 3), exercises=(1, 7))
    scored = bench_coach.score_all(recorded, bench_coach.winded)
    assert np.mean(bench_coach.aucs(scored, own=True)) >= 0.93
    assert np.mean(bench_coach.aucs(scored, own=False)) >= 0.75


def test_a_wheelchair_user_is_assessed_against_a_standing_coach(data):
    recorded = [each for each in datasets.irds(data, exercises=(4,)) if each.is_correct]
    script = suggest(next(each.take for each in recorded if each.subject == 215))
    found = [assess(script, each.take) for each in recorded if each.subject == 217]
    assert found and all(each.repetitions and "knee.L" not in each.joints for each in found)
