"""The atlas on rigs of many builds: smooth, anatomical, and the same however the rig is made."""

import tarfile
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from conftest import EVERY
from muscle_checks import DEGREE, check_elbows, shares_matched, sweeps, swept

from winded.core import files, rotation
from winded.core.arrays import Z, angle_between, norm, unit
from winded.core.body.model import Physique
from winded.core.formats.bvh import parse_bvh, read_bvh
from winded.core.motion.boxer import boxing_clip
from winded.core.muscles import postures
from winded.core.muscles.atlas import fit_atlas
from winded.core.muscles.tracing import Tracer
from winded.core.skeleton.humanoid import Humanoid
from winded.core.skeleton.mannequin import mannequin
from winded.core.skeleton.skeleton import Poses

CLIP = boxing_clip()
BOXER = Humanoid.of("Boxer", CLIP.skeleton())
BUILDS = {
    "plain": {},
    "stubby": {"shin": 0.45, "foot": 0.45, "forearm": 0.6, "hand": 0.6, "thigh": 1.3},
    "lanky": {"shin": 1.5, "foot": 1.6, "forearm": 1.5, "hand": 1.7, "upper_arm": 0.7},
}


def built(factors):
    """The boxer, with some joints moved nearer to their parents or further away."""
    scales = np.array([[factors.get(name.partition(".")[0], 1.0)] for name in CLIP.names])
    return Humanoid.of("Built", replace(CLIP, offsets=CLIP.offsets * scales).skeleton())


@pytest.fixture(scope="module")
def tracer():
    return Tracer(fit_atlas(BOXER))


def test_there_are_over_200_lines_and_the_sides_are_mirror_images(tracer):
    assert len(set(tracer.names)) > 200 and len(tracer.muscles.groups) > 10
    pose = postures.neutral(tracer.muscles.binding, "sitting")
    lines = np.split(tracer.paths(pose).points[0], tracer.starts[1:-1])
    for left, right in zip(lines[::2], lines[1::2], strict=True):
        assert left[:, 0].min() > 0
        np.testing.assert_allclose(left * [-1, 1, 1], right, atol=1e-7)


@pytest.mark.parametrize("build", BUILDS)
def test_sweeps_are_smooth_and_no_line_enters_its_cylinder(build):
    tracer = Tracer(fit_atlas(built(BUILDS[build])))
    for angles in sweeps(tracer.muscles.binding, 40):
        (step, change), clearance = swept(tracer, angles)
        assert step < 0.005 and change < 0.0005 and clearance > 0
    check_elbows(tracer)


@pytest.mark.parametrize("rig", ["", "mocap/clips/boxing.bvh", "rigs/05_20-daz.bvh"])
def test_moment_arms_match_the_published_models(data, rig):
    clip = read_bvh(data / rig).clip if rig else CLIP
    muscles = fit_atlas(Humanoid.of(rig, clip.skeleton()), clip.poses(), Physique(1.70))
    assert shares_matched(data, muscles).min() >= 0.8


def test_bone_roll_scale_and_up_axis_make_no_difference(tracer):
    rng, skeleton, poses = np.random.default_rng(0), BOXER.skeleton, CLIP.poses()
    poses = poses.only(skeleton.names)
    rolls, turn = unit(rng.normal(size=(len(skeleton.names), 4))), unit(rng.normal(size=4))

    def moved(places):
        return 100 * rotation.rotate(turn, places) + 7

    def rolled(rotations):
        return rotation.multiply(turn, rotations, rolls)

    other = replace(skeleton, heads=moved(skeleton.heads), tails=moved(skeleton.tails))
    other = Humanoid.of("Other", replace(other, rotations=rolled(skeleton.rotations)))
    theirs = Tracer(fit_atlas(other)).paths(
        Poses(poses.bones, moved(poses.heads), rolled(poses.rotations))
    )
    np.testing.assert_allclose(theirs.points, moved(tracer.paths(poses).points), atol=1e-4)


def test_a_rig_that_rests_in_another_pose_gets_the_same_limbs(tracer):
    binding = tracer.muscles.binding
    rest = postures.pose(binding, {"shoulder_abduction": 0.8, "elbow_flexion": 0.7})
    rest, skeleton = rest.only(BOXER.skeleton.names), BOXER.skeleton
    tails = np.array([BOXER.tip(rest, name)[0] for name in skeleton.names])
    other = replace(skeleton, heads=rest.heads[0], tails=tails, rotations=rest.rotations[0])
    lengths = Tracer(fit_atlas(Humanoid.of("Other", other))).lengths(CLIP.poses())
    np.testing.assert_allclose(lengths, tracer.lengths(CLIP.poses()), atol=1e-4)


def test_a_rig_with_only_the_required_bones_gets_every_line(tracer):
    kept = {"pelvis": None, "spine": "pelvis"}
    for side in "LR":
        kept |= {f"upper_arm.{side}": "spine", f"forearm.{side}": f"upper_arm.{side}"}
        kept |= {f"thigh.{side}": "pelvis", f"shin.{side}": f"thigh.{side}"}
    bare = Tracer(
        fit_atlas(Humanoid.of("Bare", BOXER.skeleton.rearranged(kept), {b: b for b in kept}))
    )
    assert bare.names == tracer.names
    assert np.isfinite(bare.paths(CLIP.poses()).points).all()
    check_elbows(bare)


@pytest.mark.parametrize("bone", ["upper_arm.L", "forearm.L"])
def test_which_bone_carries_a_twist_does_not_matter_to_a_bent_arm(tracer, bone):
    pose = postures.pose(tracer.muscles.binding, {"elbow_flexion": 1.2, "shoulder_flexion": 0.5})
    along = unit(BOXER.tip(pose, bone) - pose.head(bone))
    rotations, column = pose.rotations.copy(), pose.bones.index(bone)
    rotations[:, column] = rotation.multiply(rotation.from_rotvec(along), rotations[:, column])
    twisted = tracer.lengths(replace(pose, rotations=rotations))
    np.testing.assert_allclose(twisted, tracer.lengths(pose), atol=1e-7)


def test_a_frame_is_the_same_alone_as_in_its_clip(tracer):
    poses = CLIP.poses()
    whole = tracer.lengths(poses)
    for frame in (200, 3, 97):
        np.testing.assert_allclose(tracer.paths(poses[frame : frame + 1]).lengths[0], whole[frame])


def test_the_scapula_turns_as_the_arm_rises_unless_it_is_held(tracer):
    poses = postures.pose(tracer.muscles.binding, {"shoulder_abduction": [0, 2.5]})
    line = tracer.names.index("Rhomboid major.L")
    free, held = (t.lengths(poses)[:, line] for t in (tracer, Tracer(tracer.muscles, True)))
    assert free[1] > free[0] + 0.03 and held[1] == pytest.approx(held[0])


def test_a_thin_skin_draws_the_lines_in(tracer):
    def reach(skin):
        fitted = Tracer(fit_atlas(BOXER, skin=skin))
        return np.ptp(fitted.paths(BOXER.rest()).points[0, :, 1])

    skin = mannequin(BOXER, BOXER.rest()).vertices
    assert reach(skin * [1, 0.5, 1]) < 0.85 * reach(skin)
    for useless in (np.zeros((0, 3)), np.full((50, 3), np.nan), 9 * Z[None]):
        assert fit_atlas(BOXER, skin=useless) == tracer.muscles


def recorded(data):
    for archive in sorted(data.glob("mocap/cmu/*.tar.xz")):
        with tarfile.open(archive) as tar:
            yield from ((m.name, tar.extractfile(m).read()) for m in tar if m.name.endswith(".bvh"))
    for file in sorted([*data.glob("mocap/*/*.bvh"), *data.glob("rigs/*.bvh")]):
        yield file.name, file.read_bytes()


@pytest.mark.corpus
def test_every_recorded_clip_gives_numbers_and_the_elbow_works(data, record_property):
    tracers, clips, sunk = {}, 0, 0
    for name, content in islice(recorded(data), 0, None, EVERY):
        clip = parse_bvh(files.decode(content), name).clip
        humanoid, poses = Humanoid.of(name, clip.skeleton()), clip.poses()
        build = clip.names, clip.offsets.tobytes()
        if build not in tracers:
            tracers[build] = Tracer(fit_atlas(humanoid, poses))
            check_elbows(tracers[build])
        tracer = tracers[build]
        lengths, some = tracer.lengths(poses), tracer.paths(poses[::40])
        assert np.isfinite(lengths).all() and np.isfinite(some.points).all(), name
        for side in "LR":
            shoulder, elbow, wrist = (
                humanoid.joint(poses, f"{part}.{side}") for part in ("upper_arm", "forearm", "hand")
            )
            bend = angle_between(elbow - shoulder, wrist - elbow)
            if bend.std() > 15 * DEGREE and norm(wrist - elbow).min() > 0:
                triceps = lengths[:, tracer.names.index(f"Triceps medial head.{side}")]
                assert np.corrcoef(bend, triceps)[0, 1] > 0.8, name
        clips, sunk = clips + 1, sunk + some.sunk.any(axis=1).mean()
    record_property("clips and share sunk", (clips, sunk / clips))
    assert clips > 300 / EVERY
