"""Keeps undo safe after background work has added or removed data, which no undo step records.

Blender's undo keeps whatever was the same in both steps as it is now. A collection that has gained an object
since then points to freed memory afterwards, and Blender crashes. A step of our own would be no cure: undoing
it would start the same work again. So the next undo reads everything anew, by Blender's own switch for that.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.app.handlers import persistent

_POOLS = ("objects", "collections", "meshes", "curves", "actions")

_unrecorded = False
_borrowed: tuple[bool, bool, bool] | None = None  # the preferences, as the user had them
_began_in_object_mode = False


@contextmanager
def outside_undo(is_recorded: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """For whatever may change the file without an undo step. `is_recorded` is asked afterwards."""
    global _unrecorded
    before = None if _unrecorded else _census()
    try:
        yield
    finally:
        _unrecorded = _unrecorded or (not is_recorded() and _census() != before)


def _census() -> list[int]:
    """New data get higher numbers than any before, so a replacement changes the sum too."""
    sums = []
    for pool in (getattr(bpy.data, name) for name in _POOLS):
        numbers = np.empty(len(pool), np.int32)
        pool.foreach_get("session_uid", numbers)
        sums += [len(numbers), int(numbers.sum(dtype=np.int64))]
    return sums


@persistent
def _before(*_arguments: Any) -> None:
    global _borrowed, _began_in_object_mode
    preferences = bpy.context.preferences
    view, switches = preferences.view, preferences.experimental
    if _unrecorded and _borrowed is None and hasattr(switches, "use_undo_legacy"):
        _borrowed = view.show_developer_ui, switches.use_undo_legacy, preferences.is_dirty
        _began_in_object_mode = bpy.context.mode == "OBJECT"
        view.show_developer_ui = switches.use_undo_legacy = True  # the second counts only with the first


@persistent
def _after(*_arguments: Any) -> None:
    global _borrowed, _unrecorded
    if _borrowed is not None:
        preferences = bpy.context.preferences
        preferences.view.show_developer_ui, preferences.experimental.use_undo_legacy = _borrowed[:2]
        preferences.is_dirty, _borrowed = _borrowed[2], None
        # A step within Edit Mode does not read the file.
        _unrecorded = not (_began_in_object_mode and bpy.context.mode == "OBJECT")


HANDLERS = [("undo_pre", _before), ("redo_pre", _before), ("undo_post", _after), ("redo_post", _after)]
