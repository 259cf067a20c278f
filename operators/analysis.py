"""The curves of load and fatigue, and their export."""

from bpy.types import Context

from ..core.progress import finish
from ..jobs import analysis, analysis_export
from ..scene.drawing.images import show_image
from ..scene.properties.selection import active_character
from .base import OnCharacter
from .file_browser import FileSaver
from .keywords import file_properties


class WINDED_OT_show_curves(OnCharacter):
    """Show each joint's load and fatigue through the clip, in an Image Editor"""

    bl_idname = "winded.show_curves"
    bl_label = "Show Curves"

    def run(self, context: Context) -> None:
        # Not a `ModalJob`: Blender never ends a modal operator that opens a window.
        show_image(finish(analysis.curves(active_character(context))))


class WINDED_OT_export_analysis(FileSaver, OnCharacter):
    """Write angles, torques and fatigue as .csv, or for OpenSim as .mot or .sto; \
or the curves as .png or .svg"""

    bl_idname = "winded.export_analysis"
    bl_label = "Export Analysis"

    __annotations__ = file_properties(*analysis_export.SUFFIXES)

    def run(self, context: Context) -> None:
        file = analysis_export.checked(self.file())
        solved = finish(analysis.solve_shown(active_character(context)))
        self.written = analysis.export(solved, file)
