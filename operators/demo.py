"""Adding the demo character."""

from bpy.types import Context

from ..jobs import demo
from .base import InObjectMode


class WINDED_OT_add_demo_character(InObjectMode):
    """Add a mannequin that boxes, with clips of walking, running and more for a motion graph"""

    bl_idname = "winded.add_demo_character"
    bl_label = "Add Demo Character"

    def run(self, context: Context) -> None:
        demo.add_demo_character()
