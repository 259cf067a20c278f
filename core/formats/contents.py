"""What an exchange file holds that Blender's importers forget, and putting it into a glTF."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

_NAMED = ("nodes", "meshes", "materials", "cameras")
_WITH_EXTRAS = (*_NAMED, "scenes")
_NUMBER = re.compile(r"\.\d{3,}$")
_SHORTEST_CUT = 56  # bytes that remain of a name which Blender has cut and numbered


@dataclass(frozen=True)
class Contents:
    """The names, notices and vertex data of the file that a character came from."""

    names: dict[str, list[str]] = field(default_factory=dict)
    """By kind, such as "nodes" or "extensions"."""
    attributes: list[str] = field(default_factory=list)
    """The meshes' vertex attributes, under glTF's names."""
    copyright: str = ""
    scene_name: str = ""
    extras: dict[str, Any] = field(default_factory=dict)
    """Those of the "document", the "asset" and the "scene"."""
    take_extras: dict[str, Any] = field(default_factory=dict)
    lacks_armature_node: bool = False
    """Whether an armature that is named `Armature` is one that FBX's importer made up."""
    joint_axes: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    """The `fbx_keying.JointAxes` of an FBX file's nodes, by name."""
    has_cubic_keys: bool = False

    @classmethod
    def of_gltf(cls, document: Any) -> Contents:
        meshes, asset = document.get("meshes", ()), document.get("asset", {})
        scene = (document.get("scenes") or [{}])[document.get("scene", 0)]
        names = {k: [p["name"] for p in document.get(k, ()) if p.get("name")] for k in _NAMED}
        extras = (mesh["extras"] for mesh in meshes if isinstance(mesh.get("extras"), dict))
        names["morph targets"] = [str(n) for each in extras for n in each.get("targetNames", ())]
        names["extensions"] = list(document.get("extensionsUsed", ()))
        holders = {"document": document, "asset": asset, "scene": scene}
        takes = document.get("animations", ())
        return cls(
            names,
            sorted({a for mesh in meshes for p in mesh["primitives"] for a in p["attributes"]}),
            asset.get("copyright", ""),
            scene.get("name", ""),
            {name: part["extras"] for name, part in holders.items() if "extras" in part},
            {take.get("name", ""): take["extras"] for take in takes if "extras" in take},
        )

    def put_into(self, document: Any, source_names: Mapping[str, str]) -> None:
        """Restore names, notices and extras. `source_names` gives each take's name in the file."""
        for kind in _NAMED:
            own = set(self.names.get(kind, ()))
            for part in document.get(kind, ()):
                if "name" in part:
                    part["name"] = _original(part["name"], own)
        scene = document["scenes"][document.get("scene", 0)]
        if self.copyright:
            document["asset"]["copyright"] = self.copyright
        if self.scene_name:
            scene["name"] = self.scene_name
        holders = {"document": document, "asset": document["asset"], "scene": scene}
        for name, part in holders.items():
            if name in self.extras:
                part["extras"] = self.extras[name]
        for take in document.get("animations", ()):
            if (name := source_names.get(take["name"], "")) in self.take_extras:
                take["extras"] = self.take_extras[name]

    def missing_from(self, other: Contents) -> dict[str, list[str]]:
        """List by kind the names that `other` lacks."""
        lost = {
            kind: sorted(set(own) - set(other.names.get(kind, ())))
            for kind, own in self.names.items()
        }
        lost["vertex attributes"] = sorted(set(self.attributes) - set(other.attributes))
        return {kind: names for kind, names in lost.items() if names}


def drop_extras(document: Any, prefix: str, names: Collection[str]) -> None:
    """Remove the extras whose keys begin with `prefix` or are among `names`."""
    for part in _parts_with_extras(document):
        kept = {k: v for k, v in part["extras"].items() if not (k.startswith(prefix) or k in names)}
        part["extras"] = kept
        if not kept:
            del part["extras"]


def _parts_with_extras(document: Any) -> Iterator[Any]:
    for kind in _WITH_EXTRAS:
        yield from (part for part in document.get(kind, ()) if isinstance(part.get("extras"), dict))


def without_number(name: str) -> str:
    """Remove the `.001` that Blender adds to a name that is taken."""
    return _NUMBER.sub("", name)


def is_named(name: str, wanted: str) -> bool:
    """Tell whether `name` is `wanted`, which Blender numbers if it is taken and cuts if long."""
    stem = without_number(name)
    is_cut = wanted.startswith(stem) and len(stem.encode()) >= _SHORTEST_CUT
    return is_cut or wanted in (name, stem)


def _original(name: str, own: set[str]) -> str:
    found = [] if name in own else [each for each in own if is_named(name, each)]
    return found[0] if len(found) == 1 else name
