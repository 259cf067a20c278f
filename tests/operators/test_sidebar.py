"""What holds for everything that is registered: tooltips, words, order, and stable storage."""

import inspect
import re

import bpy
import pytest
from conftest import ROOT

from winded import api, operators, panels
from winded.core.fatigue.settings import CHOICES, props
from winded.scene.io import exporting

pytestmark = pytest.mark.usefixtures("addon")

FILE_BROWSERS_OWN = {"filepath", "check_existing", "filter_glob", "files", "directory"}
SMALL_WORDS = {"a", "and", "as", "from", "in", "into", "of", "on", "the", "to"}
LABELS = {
    "seed": "Seed",
    "frame_start": "Start Frame",
    "frame_end": "End Frame",
    "use_frame_range": "Frame Range",
    "result_name": "Name",
    "name": "Name",
    "seconds": "Duration",
    "mass": "Mass (kg)",
    "rate": "Rate (Hz)",
    "build_up": "Build-Up",
    "mirror": "Mirror",
}


def operator_of(cls):
    return getattr(bpy.ops.winded, cls.bl_idname.removeprefix("winded."))


def keywords(operator):
    found = operator.get_rna_type().properties
    return [p for p in found if p.is_runtime and p.identifier not in FILE_BROWSERS_OWN]


def stored(struct=None):
    """Each property that a .blend can hold, with the struct that has it."""
    if struct is None:
        for kind in (bpy.types.Object, bpy.types.Action, bpy.types.WindowManager):
            for found in kind.bl_rna.properties:
                if found.identifier.startswith("winded"):
                    yield kind.bl_rna, found
                    yield from stored(found.fixed_type) if found.type == "POINTER" else ()
    elif struct.identifier.startswith("Winded"):
        for found in (p for p in struct.properties if p.is_runtime and p.identifier != "name"):
            yield struct, found
            yield from stored(found.fixed_type) if hasattr(found, "fixed_type") else ()


def all_properties():
    of_operators = (p for cls in operators.CLASSES for p in keywords(operator_of(cls)))
    return [*(found for _, found in stored()), *of_operators]


def all_described():
    found = all_properties()
    choices = [item for p in found if p.type == "ENUM" for item in p.enum_items]
    return [*(operator_of(cls).get_rna_type() for cls in operators.CLASSES), *found, *choices]


def test_everything_has_a_tooltip():
    described = all_described()
    assert len(described) > 400
    bare = [x.identifier for x in described if not re.fullmatch(r"[^a-z].{4,}[^.]", x.description)]
    assert bare == []
    assert all(cls.__doc__ for cls in operators.CLASSES)  # or Blender makes one up
    assert all(c.bl_description for c in panels.CLASSES if issubclass(c, bpy.types.Menu))


def test_labels_are_in_title_case():
    labels = {x.name for x in all_described()} | {
        getattr(c, "bl_label", "") for c in panels.CLASSES
    }
    words = {word for label in labels for word in label.split()}
    assert {word for word in words if word[0].islower()} <= SMALL_WORDS


def test_the_same_thing_has_the_same_name_and_unit():
    for found in all_properties():
        assert found.name == LABELS.get(found.identifier, found.name), found.identifier
        assert found.subtype != "PERCENTAGE", found.identifier
        if found.type == "FLOAT" and re.search("seconds|duration|time|trim", found.identifier):
            assert found.unit == "TIME_ABSOLUTE" or found.name.endswith("(s)"), found.identifier


def test_fatigue_comes_first_and_all_else_is_closed():
    shown = [cls for cls in panels.CLASSES if issubclass(cls, bpy.types.Panel)]
    is_open = {cls: "DEFAULT_CLOSED" not in cls.bl_options for cls in shown}
    parents = {cls: getattr(cls, "bl_parent_id", "") for cls in shown}
    assert [(cls.bl_label, is_open[cls]) for cls in shown if not parents[cls]] == [
        ("Fatigue", True),
        *((name, False) for name in ("Muscles", "Motion Graph", "Director", "Sensors", "Coach")),
    ]
    assert not any(is_open[cls] for cls in shown if parents[cls] == "WINDED_PT_fatigue")
    assert {cls.bl_category for cls in shown} == {"Winded"}


def test_panels_name_what_exists_and_grey_nothing_without_a_reason():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "panels").glob("*.py"))
    assert ".enabled" not in source  # only a poll can say why
    buttons = set(re.findall(r'"(winded\.\w+)"', source))
    assert buttons <= {cls.bl_idname for cls in operators.CLASSES}
    private = {cls.bl_idname for cls in operators.CLASSES if "INTERNAL" in cls.bl_options}
    assert private - buttons == {"winded.start_marker_map"}  # which is in the file browser
    assert set(re.findall(r'"(WINDED_[PUM][TL]_\w+)"', source)) <= {
        c.__name__ for c in panels.CLASSES
    }


def test_no_keyword_is_remembered_from_the_call_before():
    for cls in operators.CLASSES:
        assert [p.identifier for p in keywords(operator_of(cls)) if not p.is_skip_save] == [], cls


def test_functions_are_public_operators_with_the_same_keywords():
    functions = {name for name in api.__all__ if inspect.isfunction(getattr(api, name))}
    assert functions - set(dir(bpy.ops.winded)) == {"read_force_plates", "register_unit"}
    objects = {
        "armature",
        "settings",
        "use_panel",
        "lambdas",
        "pins",
        "loads",
        "influence",
        "labels",
    }
    for name in functions & set(dir(bpy.ops.winded)):
        operator = getattr(bpy.ops.winded, name)
        wanted = set(inspect.signature(getattr(api, name)).parameters) - objects
        assert wanted <= {p.identifier for p in keywords(operator)}, name
        assert "INTERNAL" not in operator.bl_options


def test_stored_choices_have_numbers_of_their_own():
    enums = [(struct, p) for struct, p in stored() if p.type == "ENUM"]
    assert len(enums) > 15
    for struct, found in enums:
        items = type(struct).__annotations__[found.identifier].keywords["items"]
        assert len({number for _, _, _, number in items}) == len(items), found.identifier


def test_the_choices_are_those_that_the_solvers_know(boxer):
    def offered(owner, name):
        return {item.identifier for item in owner.bl_rna.properties[name].enum_items}

    for name, choices in CHOICES.items():
        own = {"action"} if name == "posture" else set()  # which stands for the user's pose
        assert offered(boxer.winded, {"keys": "key_mode"}.get(name, name)) == {*choices, *own}
    assert offered(boxer.winded.props.loads.add(), "at") == set(props.SHARES)
    assert offered(boxer.winded.props.pins.add(), "hand") == set(props.HANDS)
    targets = offered(bpy.ops.winded.export_motion.get_rna_type(), "target")
    assert targets == {"any", *exporting.TARGETS}


@pytest.mark.parametrize("tie", ["parent", "path", "pin", "load", "instruction"])
def test_selecting_a_characters_object_selects_the_character(boxer, scene, tie):
    item = bpy.data.objects.new("Thing", bpy.data.curves.new("Thing", "CURVE"))
    scene.collection.objects.link(item)
    bpy.context.view_layer.objects.active = item
    assert not bpy.ops.winded.bake_fatigue.poll()
    if tie == "parent":
        item.parent = boxer.children[0]
    elif tie == "path":
        boxer.winded_graph.path = item
    elif tie == "load":
        boxer.winded.props.loads.add().object = item
    else:
        rows = boxer.winded.props.pins if tie == "pin" else boxer.winded_director.instructions
        rows.add().target = item
    bpy.ops.winded.map_rig()
    assert boxer.winded.bones.head == "head"


def test_an_override_keeps_every_panel_and_explains_the_librarys_rows(boxer, tmp_path):
    bpy.ops.winded.add_instruction(type="idle")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Boxer"]
    scene, layer, (linked,) = bpy.context.scene, bpy.context.view_layer, wanted.objects
    scene.collection.objects.link(linked)
    layer.objects.active = linked
    with pytest.raises(RuntimeError, match="library override"):
        bpy.ops.winded.add_pin()
    layer.objects.active = rig = linked.override_hierarchy_create(
        scene, layer, do_fully_editable=True
    )
    with pytest.raises(RuntimeError, match="comes from the linked file"):
        bpy.ops.winded.remove_instruction()
    rig.winded_director.seed, rig.winded_sensors.seconds, rig.winded_coach.repetitions = 2, 3, 4
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    rig = bpy.data.objects["Boxer", None]
    kept = rig.winded_director.seed, rig.winded_sensors.seconds, rig.winded_coach.repetitions
    assert kept == (2, 3, 4)
