"""The few steps that a hand unit takes by itself, to get to where its work succeeds."""

from __future__ import annotations

from ..posture import Posture
from ..scene import Scene
from ..unit import Character
from . import planning
from .errands import Errand
from .trips import Trip


def step_closer(
    character: Character, scene: Scene, standing: Posture, errand: Errand
) -> tuple[Posture | None, list[str]]:
    """Generate the steps and any warnings. They are `None` if no other place is better."""
    if (plan := planning.plan_steps(scene, standing, errand)) is None:
        return None, []
    return Trip(character, scene, standing, plan, plan.stop.heading).walked()[:2]
