"""Read the functions by which OpenSim's joints and points depend on a coordinate."""

from __future__ import annotations

from collections.abc import Callable
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Array
from ...errors import Malformed
from ...libraries import loading
from .document import number, numbers

Function = Callable[[Array], Array]

_SPLINES = ("SimmSpline", "NaturalCubicSpline", "natCubicSpline", "GCVSpline")
_TABLES = (*_SPLINES, "PiecewiseLinearFunction", "PiecewiseConstantFunction", "StepFunction")
_KNOWN = (*_TABLES, "Constant", "LinearFunction", "PolynomialFunction", "MultiplierFunction")


def function_in(holder: Element | None, unread: set[str]) -> Function | None:
    """Read the function within `holder`, if it has one.

    A kind that is not known gives zero, and its name is added to `unread`.
    """
    if holder is None:
        return None
    holder = next(iter(holder.findall("function")), holder)
    element = next((e for e in holder if e.tag in _KNOWN or len(e)), None)
    if element is None:
        return None
    if element.tag == "MultiplierFunction":
        inner, scale = function_in(element, unread), number(element, "scale", default=1.0)
        return lambda x: scale * inner(x) if inner else 0 * x
    if element.tag in _TABLES and element.find("x") is not None:
        return _table(element)
    if element.tag == "Constant":
        terms = np.array([number(element, "value")])
    elif element.tag == "LinearFunction":
        terms = numbers(element, "coefficients", default=(1.0, 0.0))
    elif element.tag == "PolynomialFunction":
        terms = numbers(element, "coefficients")
        if len(terms) > 16:
            raise Malformed("has a polynomial of more than the limit of 16 terms")
    else:
        unread.add(element.tag)
        terms = np.zeros(1)
    return lambda x: np.polyval(terms, x)


def _table(element: Element) -> Function:
    xs, ys = numbers(element, "x"), numbers(element, "y")
    if len(xs) != len(ys) or not len(xs) or (np.diff(xs) < 0).any():
        raise Malformed(f"has a {element.tag} whose x do not rise, or are not as many as its y")
    is_new = np.diff(xs, prepend=-np.inf) > 1e-9
    xs, ys = xs[is_new], ys[is_new]
    if len(xs) == 1 or element.tag == "PiecewiseConstantFunction":
        return lambda x: ys[np.maximum(np.searchsorted(xs, x, "right") - 1, 0)]
    with loading("SciPy"):
        from scipy.interpolate import make_interp_spline

    spline = make_interp_spline(xs, ys, min(3, len(xs) - 1) if element.tag in _SPLINES else 1)

    def straight_beyond_its_ends(x: Array) -> Array:
        inside = np.clip(x, xs[0], xs[-1])
        return spline(inside) + (x - inside) * spline(inside, 1)

    return straight_beyond_its_ends
