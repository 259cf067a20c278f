"""Building, showing, saving and loading a motion graph."""

from bpy.types import Context, Object

from ..core.errors import WindedError, listing
from ..core.graph.storage import SUFFIX
from ..core.progress import Job
from ..jobs import graph, handles
from ..scene.drawing import images
from ..scene.graph import clips, library, record
from ..scene.graph.properties import panel_of, shared_property
from ..scene.properties.selection import active_character
from .base import ModalJob, OnCharacter
from .file_browser import FileLoader, FileSaver
from .keywords import SKIP_SAVE, file_properties, split_list, text_property


class OnGraph(OnCharacter):
    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if record.overview_of(panel_of(armature).graph) else "Build or load a graph first"


class WINDED_OT_build_graph(ModalJob):
    """Fit the ticked clips to this character, and find the transitions between them"""

    bl_idname = "winded.build_graph"
    bl_label = "Build Graph"

    clips: text_property("Clips", "Files, folders or actions, with ; between, in place of the list")
    threshold: shared_property("threshold", **SKIP_SAVE)

    def job(self, context: Context) -> Job[None]:
        armature = active_character(context)
        given = split_list(self.clips)
        wanted = clips.clip_sources(given) if given else library.read(armature)
        if not wanted:
            raise WindedError("No clip is ticked; add clips to the list, or tick some.")
        library.check_can_keep(armature)
        threshold = self.value("threshold", panel_of(armature).threshold)
        built = yield from graph.build(armature, wanted, threshold)
        library.keep(armature, handles.inner(built), with_clips=bool(given))
        self.warn(built.warnings)
        self.report({"INFO"}, f"Built a graph of {listing(built.states, 6)}")


class WINDED_OT_show_graph(OnGraph):
    """Show a picture of the states, the transitions, and what cannot be reached"""

    bl_idname = "winded.show_graph"
    bl_label = "Show Graph"

    def run(self, context: Context) -> None:
        images.show_image(graph.as_image(active_character(context)))


class WINDED_OT_export_graph_picture(FileSaver, OnGraph):
    """Write the picture of the graph, as .png or .svg"""

    bl_idname = "winded.export_graph_picture"
    bl_label = "Export Graph Picture"

    __annotations__ = file_properties(*images.SUFFIXES)

    def run(self, context: Context) -> None:
        graph.load(active_character(context)).save_picture(self.file())


class WINDED_OT_save_graph(FileSaver, OnGraph):
    """Write the graph to a file, which works on any character and needs no clips"""

    bl_idname = "winded.save_graph"
    bl_label = "Save Graph"

    __annotations__ = file_properties(SUFFIX)

    def run(self, context: Context) -> None:
        graph.load(active_character(context)).save(self.file())


class WINDED_OT_load_graph(FileLoader, OnCharacter):
    """Give this character the graph in a file. Its clips take the place of the list"""

    bl_idname = "winded.load_graph"
    bl_label = "Load Graph"

    __annotations__ = file_properties(SUFFIX)

    def run(self, context: Context) -> None:
        graph.load(self.file()).store(active_character(context))


class WINDED_OT_remove_graph(OnCharacter):
    """Remove the graph from this file. The list of clips and all actions stay"""

    bl_idname = "winded.remove_graph"
    bl_label = "Remove Graph"

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if panel_of(armature).graph else "Build or load a graph first"

    def run(self, context: Context) -> None:
        library.remove_graph(active_character(context))
