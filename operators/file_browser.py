"""Operators on a file, which a click chooses in the file browser and a script names."""

from __future__ import annotations

from pathlib import Path

import bpy
from bpy.types import Context
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..core.errors import WindedError, listing
from .base import BaseOperator

_MOST_NAMED = 4  # files in a report, which is one line of the status bar


class OnFile(BaseOperator):
    """An operator on a file, whose properties come from `keywords.file_properties`."""

    def file(self, keyword: str = "path") -> str:
        """Return the absolute path given as `keyword`, or else chosen in the file browser."""
        is_browsing = isinstance(self, ImportHelper | ExportHelper)
        if path := self.value(keyword) or (is_browsing and self.value("filepath")):
            return bpy.path.abspath(path)
        raise WindedError(f"No file was named; give its path as '{keyword}'.")

    def selected_files(self) -> list[Path]:
        """List the files chosen in the browser. It needs `keywords.selection_properties`."""
        return [Path(self.directory, file.name) for file in self.files if file.name]


class FileLoader(OnFile, ImportHelper):
    """An operator that reads a file, and opens the file browser when clicked."""


class FileSaver(OnFile, ExportHelper):
    """An operator that writes a file, and opens the file browser when clicked."""

    bl_options = {"REGISTER"}  # nothing in the .blend changes

    def execute(self, context: Context) -> set[str]:
        """Run, and name what was written. A `run` that writes other files sets `written`."""
        self.written: list[Path] = []
        outcome = super().execute(context)
        if "FINISHED" in outcome:
            names = (file.name for file in self.written or [Path(self.file())])
            self.report({"INFO"}, f"Wrote {listing(names, _MOST_NAMED)}")
        return outcome

    @property
    def suffixes(self) -> list[str]:
        return self.filter_glob.replace("*", "").split(";")

    @property
    def filename_ext(self) -> str:
        return self.suffixes[0]

    def check(self, context: Context) -> bool:
        """Keep a suffix that was typed, since it chooses the format."""
        is_typed = Path(self.filepath).suffix.lower() in self.suffixes
        return not is_typed and ExportHelper.check(self, context)
