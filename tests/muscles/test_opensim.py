"""OpenSim models: a made-up leg in both layouts, bad files, and the sample models in Blender."""

import json
import re
import time

import bpy
import numpy as np
import pytest
from muscle_scenes import cylinder_of, length_of, traces

from winded.core.body.model import Physique
from winded.core.errors import WindedError
from winded.core.muscles import edits, postures, storage
from winded.core.muscles.binding import bind
from winded.core.muscles.moments import MomentArmSolver
from winded.core.muscles.opensim.fitting import fit_model
from winded.core.muscles.opensim.reading import read_model
from winded.core.muscles.tracing import Tracer
from winded.core.progress import finish
from winded.core.skeleton.clip import Clip
from winded.core.skeleton.humanoid import Humanoid
from winded.jobs import muscles
from winded.scene.muscles import state

KNEE = np.radians([0, 20, 40, 80, 100, 120])
JOINTS = (  # body, parent, place, coordinate
    ("pelvis", "ground", "0 1 0", "tilt"),
    ("femur_r", "pelvis", "0 0 0.08", "hip"),
    ("tibia_r", "femur_r", "0 -0.4 0", "knee"),
    ("talus_r", "tibia_r", "0 -0.4 0", "ankle"),
)
SHAPES = """<WrapObjectSet><objects>
<WrapCylinder name="groove_r"><translation>0 -0.4 0</translation><radius>0.03</radius>
<length>0.1</length><quadrant>+x</quadrant></WrapCylinder>
<WrapSphere name="ball"><translation>0 -0.2 0</translation><radius>0.05</radius></WrapSphere>
<WrapTorus name="ring"><translation>0.1 -0.2 0</translation></WrapTorus>
</objects></WrapObjectSet>"""


def leg(version=4):
    """The XML of a right leg. Its knee bends as its coordinate falls, as in gait2392."""

    def link(socket, older, name):
        tag = f"socket_{socket}" if version == 4 else older
        return f"<{tag}>{'/set/' if version == 4 else ''}{name}</{tag}>"

    def point(body, place, kind="", more=""):
        inside = f"{link('parent_frame', 'body', body)}<location>{place}</location>{more}"
        return f"<{kind}PathPoint name='p'>{inside}</{kind}PathPoint>"

    def force(name, *points, wrap="", kind="Thelen2003Muscle"):
        wrap = wrap and f"<PathWrap><wrap_object>{wrap}</wrap_object></PathWrap>"
        return (
            f"<{kind} name='{name}'><max_isometric_force>900</max_isometric_force><GeometryPath>"
            f"<PathPointSet><objects>{''.join(points)}</objects></PathPointSet>"
            f"<PathWrapSet><objects>{wrap}</objects></PathWrapSet></GeometryPath></{kind}>\n"
        )

    bodies = joints = ""
    for body, parent, place, name in JOINTS:
        own = f"<Coordinate name='{name}'><range>-2.1 0</range></Coordinate>"
        inside = SHAPES if body == "femur_r" else ""
        if version == 4:
            joints += (
                f"<PinJoint name='j{len(joints)}'><socket_parent_frame>seat</socket_parent_frame>"
                f"{link('child_frame', '', body)}<coordinates>{own}</coordinates><frames>"
                f"<PhysicalOffsetFrame name='seat'>{link('parent', '', parent)}<translation>{place}"
                "</translation></PhysicalOffsetFrame></frames></PinJoint>\n"
            )
        else:
            inside += (
                f"<Joint><PinJoint name='j'><parent_body>{parent}</parent_body>"
                f"<location_in_parent>{place}</location_in_parent>"
                f"<CoordinateSet><objects>{own}</objects></CoordinateSet></PinJoint></Joint>"
            )
        bodies += f"<Body name='{body}'>{inside}</Body>\n"
    top, shin = point("femur_r", "0.04 -0.2 0"), point("tibia_r", "0.04 -0.1 0")
    bent = f"<range>-2.1 -1.1</range>{link('coordinate', 'coordinate', 'knee')}"
    rising = link("y_coordinate", "y_coordinate", "knee") + (
        "<y_location><SimmSpline><x>-2 -1 0</x><y>-0.16 -0.13 -0.1</y></SimmSpline></y_location>"
    )
    ends = point("femur_r", "0.02 -0.05 0"), point("femur_r", "0.02 -0.35 0")
    forces = (
        force("wrapped_r", top, shin, wrap="groove_r"),
        force("conditional_r", top, point("femur_r", "0.04 -0.44 0", "Conditional", bent), shin),
        force("moving_r", top, point("tibia_r", "0.04 0 0", "Moving", rising)),
        force("over_r", *ends, wrap="ball"),
        force("through_r", *ends, wrap="ring"),
        force("cruciate_r", top, shin, kind="Ligament"),
    )
    sets = zip(("Body", "Joint", "Force"), (bodies, joints, "".join(forces)), strict=True)
    inside = "".join(f"<{kind}Set><objects>\n{xml}</objects></{kind}Set>" for kind, xml in sets)
    return f"<OpenSimDocument Version='{version}0000'><Model>{inside}</Model></OpenSimDocument>"


def bound(size=1.0):
    """A rig with the made-up leg's proportions."""
    bones = {"pelvis": (None, 0, 0, 0.9), "spine": ("pelvis", 0, 0, 0.1)}
    bones |= {"chest": ("spine", 0, 0, 0.2), "neck": ("chest", 0, 0, 0.24)}
    bones["head"] = "neck", 0, 0, 0.1
    for side, out in (("L", 1), ("R", -1)):
        chains = {
            "pelvis": {"thigh": (0.08, 0, 0), "shin": (0, 0, -0.4), "foot": (0, 0, -0.4)},
            "chest": {"upper_arm": (0.17, 0, 0.2), "forearm": (0.29, 0, 0), "hand": (0.25, 0, 0)},
        }
        for parent, chain in chains.items():
            for kind, (x, y, z) in chain.items():
                bones[f"{kind}.{side}"], parent = (parent, out * x, y, z), f"{kind}.{side}"
        bones[f"toe.{side}"] = f"foot.{side}", 0, -0.14, -0.07
    names = tuple(bones)
    parents = tuple(names.index(row[0]) if row[0] else -1 for row in bones.values())
    offsets = size * np.array([row[1:] for row in bones.values()])
    clip = Clip(names, parents, offsets, {}, 30, np.tile([1.0, 0, 0, 0], (1, len(names), 1)), {})
    return bind(Humanoid.of("Rig", clip.skeleton()), None, Physique())


@pytest.fixture(scope="module")
def binding():
    return bound()


@pytest.fixture
def load(binding, tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "leg.osim").write_bytes(text.encode(encoding))
        return finish(fit_model(read_model(tmp_path / "leg.osim"), binding))

    return load


def lengths(fitted, side="R"):
    poses = postures.pose(fitted.binding, {f"knee_flexion.{side}": KNEE})
    return dict(zip(fitted.names, Tracer(fitted).lengths(poses).T, strict=True))


def on_shin(forward, up):
    """A point of the shin as the knee bends, from the knee."""
    return (forward + 1j * up) * np.exp(-1j * KNEE)


@pytest.mark.parametrize("version", [3, 4])
def test_each_kind_of_point_and_wrap_has_its_closed_form(load, version):
    fitted, warnings = load(leg(version))
    found, top, via, end = lengths(fitted), 0.04 + 0.2j, 0.04 - 0.04j, on_shin(0.04, -0.1)
    round_it = np.where(KNEE > 1.1, abs(top - via) + abs(via - end), abs(top - end))
    assert found["conditional.R"] == pytest.approx(round_it, abs=3e-4)
    moved = on_shin(0.04, -0.1 - 0.03 * KNEE)
    assert found["moving.R"] == pytest.approx(abs(top - moved), abs=3e-4)
    reaches = np.array([abs(top), abs(end[0])])
    arc = np.angle(top) - np.angle(end[0]) + KNEE - np.arccos(0.03 / reaches).sum()
    wrapped = np.where(arc > 0, np.sqrt(reaches**2 - 0.03**2).sum() + 0.03 * arc, abs(top - end))
    assert found["wrapped.R"] == pytest.approx(wrapped, abs=3e-4)
    assert found["over.R"] == pytest.approx(2 * np.hypot(0.15, 0.03), abs=1e-3)
    assert found["through.R"] == pytest.approx(2 * np.hypot(0.15, 0.08), abs=3e-4)
    wrapped = fitted.muscle("wrapped.R")
    assert (wrapped.group, wrapped.region, wrapped.force) == ("Front thigh", "knee", 900)
    assert [cylinder.name for cylinder in fitted.cylinders] == ["groove.R"]
    for pattern in ("Ligaments.*cruciate_r", "spheres are approx.*ball", "tori are approx.*ring"):
        assert any(re.search(pattern, warning) for warning in warnings)


def test_bodies_with_strange_names_are_known_by_where_they_hang(load):
    text = leg().replace("femur_r", "Oberschenkel").replace("tibia_r", "b2")
    assert load(text.replace("talus_r", "b3"))[0] == load(leg())[0]
    left = load(text.replace("talus_r", "b3").replace("0 0 0.08", "0 0 -0.08"))[0]
    assert lengths(left, "L")["moving_r.L"] == pytest.approx(lengths(load(leg())[0])["moving.R"])


def test_moving_points_are_saved_mirrored_rebound_and_pinned(load, tmp_path):
    fitted, file = load(leg())[0], tmp_path / "set.json"
    wanted = lengths(fitted)["moving.R"]
    storage.save(fitted, file)
    assert storage.load(file) == fitted
    assert json.loads(file.read_text())["version"] == 2
    storage.save(edits.without_muscles(fitted, ["moving.R", "conditional.R"]), file)
    assert json.loads(file.read_text())["version"] == 1
    assert "slide" not in file.read_text()
    mirrored = edits.mirror_muscle(fitted, "moving.R")
    assert lengths(mirrored, "L")["moving.L"] == pytest.approx(wanted)
    assert lengths(edits.rebind(fitted, bound(100)))["moving.R"] == pytest.approx(100 * wanted)

    tracer, point = Tracer(fitted), fitted.muscle("moving.R").points[-1]
    poses = postures.pose(fitted.binding, {"knee_flexion": [1.0, 1.001]})
    place = tracer.paths(poses).points[0, tracer.starts[3] - 1]
    assert tracer.locate(point, poses) == pytest.approx(place)
    assert tracer.pin(point, place, poses).offset == pytest.approx(point.offset)
    solver = MomentArmSolver(tracer)
    arm = solver.moment_arms(poses)[0, solver.columns.index(("moving.R", "knee_flexion.R"))]
    assert arm == pytest.approx(-np.diff(tracer.lengths(poses)[:, 2])[0] / 0.001, abs=1e-3)


@pytest.mark.parametrize(
    ("key", "value"), [("angle", "tail"), ("last", float("nan")), ("shifts", [[0, 0, 0]])]
)
def test_a_damaged_slide_is_refused(load, key, value):
    content = storage.to_json(load(leg())[0])
    content["muscles"][2]["path"][1]["slide"][key] = value
    with pytest.raises(WindedError, match=r"joint angle|bad slide"):
        storage.from_json(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_people_save_it(load, encoding):
    text = leg().replace("<Model>", "<Model><!-- a -- b --><credits>Müller & Co</credits>")
    text = "\n<?xml version='1.0' encoding='UTF-8'?>\n" + text
    assert load(text.replace("\n", "\r\n"), encoding) == load(leg())


BAD = {
    "DOCTYPE": lambda text: '<!DOCTYPE m [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>' + text,
    "limit of 64 levels": lambda text: "<a>" * 100_000,
    "limit of 500,000 XML elements": lambda text: "<a>" + "<b/>" * 600_000,
    "limit is 32 MB": lambda text: text + " " * 2**25,
    "limit of 300 bodies": lambda text: text.replace("<Model>", "<Model>" + "<Body/>" * 300),
    r"cut short \(line \d": lambda text: text[:2000],
    "undefined entity": lambda text: text.replace("0.03", "&a;"),
    "is empty": lambda text: "",
    "not XML": lambda text: "\x89PNG\0\1",
    "MuJoCo": lambda text: "<mujoco><worldbody/></mujoco>",
    "no enabled muscle": lambda text: text.replace("Thelen2003Muscle", "PathSpring"),
    "'nan -0.2 0' as the location": lambda text: text.replace("0.04 -0.2 0", "nan -0.2 0"),
    "'0,03' as the radius": lambda text: text.replace("0.03", "0,03"),
    "needs 3 finite numbers": lambda text: text.replace("0.04 -0.2 0", "0.04 -0.2"),
    "negative radius": lambda text: text.replace("0.03", "-0.03"),
    "body '/set/tibia_r'": lambda text: text.replace("name='tibia_r'", "name='other'"),
    "coordinate 'knee'": lambda text: text.replace("name='knee'", "name='other'"),
    "over 'ball'": lambda text: text.replace('name="ball"', 'name="other"'),
    "from the ground": lambda text: text.replace("/set/ground", "/set/talus_r"),
    "x do not rise": lambda text: text.replace("-2 -1 0", "0 -1 -2"),
    "in metres": lambda text: text.replace("0 -0.4 0", "0 -400 0"),
    "metres away": lambda text: text.replace("0.04 -0.2 0", "40 -200 0"),
    "part of a person": lambda text: re.sub(
        "pelvis|femur_r|tibia_r|talus_r", lambda name: f"link{ord(name[0][1])}{name[0][2]}", text
    ),
}


@pytest.mark.parametrize("words", BAD)
def test_a_bad_file_is_refused_quickly(load, words):
    text, start = BAD[words](leg()), time.process_time()
    with pytest.raises(WindedError, match=rf"(?s)(?=.*'leg\.osim')(?=.*{words}).*; .+\.$"):
        load(text)
    assert time.process_time() - start < 5


@pytest.mark.parametrize(
    ("file", "counts", "line", "group", "warned"),
    [
        ("arm/arm26", (6, 2), "BIClong.R", "Upper arm", "BIClonghh"),
        ("legs/Rajagopal2016", (80, 40), "soleus.L", "Calf", "toes_r"),
        ("legs/LaiUhlrich2022", (80, 44), "vasint.R", "Front thigh", "toes_r"),
        ("neck/Mortensen2014_rigidTorso", (72, 0), "stern_mast.L", "Neck", "cerv4"),
        ("shoulder/TSM_subject_noWeight", (33, 4), "LatissimusDorsi_I.R", "Back", "Thorax"),
        ("../opensim/arm26-elbow-flexion/arm26", (6, 2), "BRA.R", "Upper arm", "BIClonghh"),
    ],
)
def test_the_sample_models_load(data, binding, file, counts, line, group, warned):
    fitted, warnings = finish(fit_model(read_model(data / "muscles" / f"{file}.osim"), binding))
    assert (len(fitted.muscles), len(fitted.cylinders)) == counts
    assert fitted.muscle(line).group == group
    assert warned in " ".join(warnings)
    paths = Tracer(fitted).paths(postures.neutral(binding, "standing"))
    assert 0.01 < paths.lengths.min() < paths.lengths.max() < 0.7
    assert not paths.sunk.any()


def test_operators_replace_the_muscles_and_a_refusal_changes_nothing(addon, boxer, tmp_path):
    good, bad, bare = tmp_path / "leg.OSIM", tmp_path / "bad.osim", traces()
    good.write_text(leg())
    bad.write_text(BAD["metres away"](leg()))
    bpy.context.view_layer.objects.active = boxer
    with pytest.raises(RuntimeError, match="metres away"):
        bpy.ops.winded.add_muscles(model=str(bad))
    assert traces() == bare
    bpy.ops.winded.add_muscles(model=str(good))
    assert boxer.winded_muscles.cylinders.keys() == ["groove.R"]
    before = length_of(boxer, "wrapped.R")
    cylinder_of(boxer, "wrapped.R").scale *= 2
    assert (length_of(boxer, "wrapped.R") > before + 0.002).all()

    bpy.ops.winded.remove_muscles()
    assert finish(muscles.add(boxer, Physique())) == []
    bpy.ops.winded.load_muscles(path=str(good))
    assert len(boxer.winded_muscles.lines) == 5
    assert state.current(boxer).muscles.muscle("moving.R").points[-1].slide
    bpy.ops.winded.remove_muscles()
    assert traces() == bare
