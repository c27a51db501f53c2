"""The overlays' colours. They belong to the user, not the file, so they are add-on preferences."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatVectorProperty

from . import events
from .signals import Signal

RGBA = tuple[float, float, float, float]

# Hues after Okabe and Ito's palette, which stay apart under the common kinds of colour blindness.
DEFAULTS = {
    "surface": ("Surface", (0.20, 0.62, 0.90)),
    "outline": ("Outline", (0.02, 0.10, 0.22)),
    "path": ("Path", (0.98, 0.92, 0.25)),
    "start": ("Start", (1.00, 1.00, 1.00)),
    "goal": ("Goal", (0.95, 0.45, 0.75)),
    "accent": ("Accent", (0.80, 0.47, 0.65)),
    "good": ("Good", (0.00, 0.70, 0.52)),
    "warning": ("Warning", (0.95, 0.65, 0.00)),
    "bad": ("Problem", (0.90, 0.25, 0.00)),
    "unknown": ("Unknown", (0.60, 0.60, 0.60)),
    "series_1": ("Series 1", (0.20, 0.62, 0.90)),
    "series_2": ("Series 2", (0.90, 0.62, 0.00)),
    "series_3": ("Series 3", (0.00, 0.62, 0.45)),
    "series_4": ("Series 4", (0.80, 0.47, 0.65)),
    "series_5": ("Series 5", (0.84, 0.37, 0.00)),
    "series_6": ("Series 6", (0.35, 0.30, 0.75)),
    "series_7": ("Series 7", (0.94, 0.89, 0.26)),
}
SERIES = [name for name in DEFAULTS if name.startswith("series_")]

on_recoloured = Signal()


def _recoloured(_preferences: Any, _context: bpy.types.Context) -> None:
    on_recoloured.send()
    events.redraw()


class NavtoolsPreferences(bpy.types.AddonPreferences):
    bl_idname = __name__.rsplit(".", 3)[0]

    def draw(self, _context: bpy.types.Context) -> None:
        draw_colours(self.layout)


NavtoolsPreferences.__annotations__ = {
    name: FloatVectorProperty(
        name=label,
        description=f"Overlay colour: {label.lower()}",
        subtype="COLOR_GAMMA",
        min=0,
        max=1,
        default=default,
        update=_recoloured,
    )
    for name, (label, default) in DEFAULTS.items()
}


def colour(name: str, alpha: float = 1.0) -> RGBA:
    preferences = _preferences()
    red, green, blue = getattr(preferences, name) if preferences else DEFAULTS[name][1]
    return red, green, blue, alpha


def series(indices: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    """(N, 4) colours that tell things apart. The first has its colour to itself; the rest repeat."""
    table = np.array([colour(name, alpha) for name in SERIES], np.float32)
    return table[np.where(np.asarray(indices) > 0, (np.asarray(indices) - 1) % (len(table) - 1) + 1, 0)]


def can_be_changed() -> bool:
    """Not when the extension is loaded without being enabled in the preferences."""
    return _preferences() is not None


def draw_colours(layout: bpy.types.UILayout) -> None:
    if preferences := _preferences():
        column = layout.column(align=True)
        column.use_property_split = True
        for name in DEFAULTS:
            column.prop(preferences, name)


def _preferences() -> Any:
    addon = bpy.context.preferences.addons.get(NavtoolsPreferences.bl_idname)
    return addon and addon.preferences
