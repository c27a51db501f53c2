"""The Export panel."""

import bpy

from .base import NavPanel


class NAVTOOLS_PT_export(NavPanel, bpy.types.Panel):
    bl_label = "Export"
    bl_order = 90

    def draw(self, _context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator("navtools.export_json", text="Export JSON", icon="EXPORT")
        row.operator("navtools.import_json", text="Import", icon="IMPORT")
