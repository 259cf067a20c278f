"""Parse an .osim file's XML within limits, and read its values."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from ... import euler, files
from ...arrays import Array
from ...errors import Malformed, WindedError
from ..frames import affine

MAX_BYTES = 32 * 2**20  # Rajagopal's full body takes under 1 MB
MAX_ELEMENTS = 500_000
MAX_DEPTH = 64
_LARGEST = 1e9  # no length, angle or force is near it, and products of a few stay finite
# OpenSim's own parser lets these pass: `--` within a comment, and a bare `&` in the credits.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,32};)")


def parse_model(path: files.StrPath) -> Element:
    """Return the file's `Model` element, without its table of defaults."""
    file = files.readable(path, MAX_BYTES)
    text = files.decode(file.read_bytes())
    if not text.lstrip().startswith("<"):
        raise WindedError(
            f"'{file.name}' is not XML text, as an OpenSim model is; choose an .osim file, saved"
            " as UTF-8."
        )
    root = _parse(text, file.name)
    model = root if root.tag == "Model" else root.find("Model")
    if model is None:
        what = "a MuJoCo model" if root.tag == "mujoco" else f"XML that holds <{root.tag[:40]}>"
        raise WindedError(
            f"'{file.name}' is {what}, with no OpenSim <Model> in it; choose a model's .osim file."
        )
    for defaults in model.findall("defaults"):
        model.remove(defaults)
    return model


def _parse(text: str, name: str) -> Element:
    builder, parser, depth, count = TreeBuilder(), expat.ParserCreate(), 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > MAX_DEPTH:
            raise Malformed(f"nests its XML deeper than the limit of {MAX_DEPTH} levels")
        if count > MAX_ELEMENTS:
            check_count(name, "XML elements", count, MAX_ELEMENTS)
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_doctype(*_: object) -> None:
        raise WindedError(
            f"'{name}' has a DOCTYPE, whose entities can grow without bound or read other files;"
            " remove it, or save the model again from OpenSim."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.StartDoctypeDeclHandler = refuse_doctype
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    body = text.lstrip()
    try:
        parser.Parse(_BARE_AMPERSAND.sub("&amp;", body), True)
    except expat.ExpatError as error:
        line = error.lineno + text[: len(text) - len(body)].count("\n")
        problem = f"line {line}: {expat.ErrorString(error.code)}"
        raise Malformed(f"is damaged or cut short ({problem})") from None
    return builder.close()


def check_count(name: str, what: str, count: int, most: int) -> None:
    if count > most:
        raise WindedError(
            f"'{name}' has more than the limit of {most:,} {what}; save a copy from OpenSim with"
            " only those that you need."
        )


def name_of(element: Element) -> str:
    return element.get("name", "").strip()[:200]


def text_of(element: Element, *tags: str) -> str:
    """Return the text of the first of `tags` that has any. Versions name a property differently."""
    return next((text for tag in tags if (text := element.findtext(tag, "").strip())), "")


def link_of(element: Element, socket: str, *older: str) -> str:
    """Return the path in one of OpenSim 4's sockets, or else the name in an `older` property."""
    return text_of(element, f"socket_{socket}", f"socket_{socket}_connectee_name", *older)


def last_name(path: str) -> str:
    return path.rpartition("/")[2]


def is_off(element: Element) -> bool:
    """Test whether a force, a constraint or a wrap object is switched off."""
    is_on = text_of(element, "appliesForce", "isEnforced", "active").lower() != "false"
    return not is_on or text_of(element, "isDisabled").lower() == "true"


def numbers(element: Element, *tags: str, default: tuple[float, ...] = ()) -> Array:
    """Read a property's numbers, of which there must be as many as in `default`, if it has any."""
    if not (text := text_of(element, *tags)):
        return np.array(default, float)
    try:
        values = np.array(text.strip("~[()]").split(), float)
    except ValueError:
        values = np.array([np.nan])
    if not (np.abs(values) < _LARGEST).all() or (default and len(values) != len(default)):
        wanted = {0: "finite numbers", 1: "a finite number"}
        raise Malformed(
            f"has '{text[:60]}' as the {tags[0]} of {element.tag} '{name_of(element)}', which needs"
            f" {wanted.get(len(default), f'{len(default)} finite numbers')}"
        )
    return values


def number(element: Element, *tags: str, default: float = 0.0) -> float:
    return float(numbers(element, *tags, default=(default,))[0])


def triple(element: Element, *tags: str) -> Array:
    return numbers(element, *tags, default=(0.0, 0.0, 0.0))


def offset_of(element: Element, translation: str, orientation: str) -> Array:
    """Read a 4×4 matrix from a translation and body-fixed XYZ angles."""
    turn = euler.to_rotations(triple(element, orientation), "XYZ")
    return affine(triple(element, translation), turn)
