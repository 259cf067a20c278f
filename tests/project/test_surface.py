"""The public names are those of `surface.txt`. A line may be added there, and never removed."""

import argparse
import dataclasses
import inspect
import re

import bpy
import pytest
from conftest import ROOT

from winded import api, cli
from winded.core.director import units
from winded.core.director.posture import Posture
from winded.core.director.scene import Scene, Thing
from winded.core.director.unit import Character, Instruction, State
from winded.core.fatigue.matching.report import Match, MatchedMeasure
from winded.core.fatigue.settings import presets
from winded.core.formats.c3d_plates import ForcePlate
from winded.core.skeleton.figure import Figure
from winded.core.skeleton.roles import ROLES
from winded.jobs import (
    analysis,
    director,
    driving,
    graph,
    graph_motion,
    handles,
    muscle_bake,
    muscles,
)
from winded.scene.keying.takes import KeyedMotion

RESULTS = {
    "bake": analysis.Result,
    "match": Match,
    "matched measure": MatchedMeasure,
    "motion": KeyedMotion,
    "generated motion": graph_motion.GeneratedMotion,
    "measurement": muscles.Measurement,
    "added muscles": muscles.AddedMuscles,
    "baked muscles": muscle_bake.BakedMuscles,
    "graph": graph.MotionGraph,
    "performance": director.Performance,
    "event": director.Event,
    "driven": driving.Driven,
    "move": handles.RecognisedMove,
    "recognizer": handles.Recognizer,
    "exercise": handles.Exercise,
    "key posture": handles.KeyPosture,
    "assessment": handles.Assessment,
    "repetition": handles.Repetition,
    "force plate": ForcePlate,
    "state": State,
}
# Their other members serve Winded's own units.
SEEN_BY_UNITS = {
    Posture: "figure position rotation turned bent moved reaching blended",
    Scene: "held in_hand floor",
    Thing: "name position rotation centre bounds mass hands",
    Instruction: "id target duration get number flag choice",
    Character: "rate seed figure",
    Figure: "arm_length hip_height size",
}


def pinned():
    lines = (ROOT / "tests" / "surface.txt").read_text("utf-8").splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def arguments(name, function):
    yield name
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, each in enumerate(given, 1):
        default = "" if each.default is each.empty else f"={each.default!r}"
        by_place = f" (or at place {place})" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}: {'**' * (each.kind is each.VAR_KEYWORD)}{each.name}{default}{by_place}"


def members(name, kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    names = {*dir(kind), *inspect.get_annotations(kind), *(field.name for field in fields)}
    for member in names - {
        n for base in (tuple, dict) if issubclass(kind, base) for n in dir(base)
    }:
        if not member.startswith("_"):
            value, full = getattr(kind, member, None), f"{name}.{member}"
            yield from arguments(full, value) if inspect.isfunction(value) else [full]


def python_names():
    for name in api.__all__:
        value = getattr(api, name)
        is_called = inspect.isfunction(value) or dataclasses.is_dataclass(value)
        yield from arguments(f"api.{name}", value) if is_called else [f"api.{name}"]
    yield from members("api.Unit", api.Unit)
    for name, kind in RESULTS.items():
        yield from members(f"<{name}>", kind)
    for kind, public in SEEN_BY_UNITS.items():
        lines = members(f"<{kind.__name__.lower()}>", kind)
        yield from (line for line in lines if re.search(r">\.(\w+)", line)[1] in public.split())


def rna_names(name, properties, is_stored=True):
    for each in properties:
        if not each.is_runtime:
            continue
        full, kind = f"{name}.{each.identifier}", each.type.lower()
        if each.type == "ENUM":  # a .blend holds the number
            yield from (f"{full}: {item.identifier!r} as {item.value}" for item in each.enum_items)
        if each.type in ("POINTER", "COLLECTION"):
            kind += f" of {each.fixed_type.identifier}" * (not is_group(each.fixed_type))
            if is_stored and is_group(each.fixed_type):
                yield from rna_names(full, each.fixed_type.properties)
        elif not getattr(each, "is_array", False) and is_stored:  # a .blend leaves defaults out
            kind += f" = {round(each.default, 6) if each.type == 'FLOAT' else each.default!r}"
        yield f"{full}: {kind}"


def is_group(struct):
    return struct is not None and (struct.identifier == "PropertyGroup" or is_group(struct.base))


def blender_names():
    for name in dir(bpy.ops.winded):
        operator = getattr(bpy.ops.winded, name)
        if "INTERNAL" not in operator.bl_options:
            yield f"bpy.ops.winded.{name}"
            for line in rna_names(
                f"bpy.ops.winded.{name}", operator.get_rna_type().properties, is_stored=False
            ):
                if not re.search(
                    r"\.(filter_glob|check_existing|filepath|files|directory):", line
                ):  # the file browser's
                    yield re.sub(r" as \d+$", "", line)
    for owner in (bpy.types.Object, bpy.types.Scene, bpy.types.Action):
        own = [each for each in owner.bl_rna.properties if each.identifier.startswith("winded")]
        yield from rna_names(owner.__name__, own)


def flags(name, parser):
    yield name
    places = iter(range(1, 10))
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for listed in action._choices_actions:
                yield from flags(f"{name} {listed.dest}", action.choices[listed.dest])
        elif not action.option_strings:
            yield f"{name}: {action.metavar} at place {next(places)}"
        elif action.dest != "help":
            for flag in action.option_strings:
                yield from (f"{name} {flag} {value}".strip() for value in action.choices or [""])


def typed_words():
    yield from (f"role {role}" for role in ROLES)
    yield from (f"preset {name}" for name in presets.BUILT_IN)
    for unit in units.BUILT_IN:
        yield f"instruction {unit.type}"
        yield from (f"instruction {unit.type}: {key}" for key in unit.keys)
        yield from (f"instruction {unit.type}: event {event}" for event in unit.events)


@pytest.fixture
def surface(addon):
    return {*python_names(), *blender_names(), *flags("winded", cli._parser()), *typed_words()}


def test_no_public_name_has_gone_or_changed(surface):
    assert not sorted(pinned() - surface)


def test_no_name_is_public_by_accident(surface):
    new = sorted(surface - pinned())
    assert not new, "Make these private, or add them to surface.txt for good:\n" + "\n".join(new)
