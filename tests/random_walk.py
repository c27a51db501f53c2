"""A seeded random walk over every operator and setting, mixed with what else a designer does to a file.

Operators, settings and panels are found by discovery. Longer walks: `dev.py run tests/random_walk.py 100 200`
takes the seeds from 100 to 199.
"""

import faulthandler
import os
import random
import re
import shutil
import sys
import tempfile
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy
import little_world
from sidebar import draw_tab

from devtools.checkout import load_extension
from navtools import load_asset
from navtools.blender import jobs, overlay

_NOT_WALKED = {"add_sample"}  # it takes seconds; `second_scene` stands in for it
_FILE_ENDINGS = {"godot": ".tscn", "godot_mesh": ".tres", "detour": ".navmesh", "gltf": ".glb"}
_MOST_SLICES = 40
# What a walk may rightly have done to a scene, so that there is nothing whole to export.
_NO_EXPORT = "has no nav data to export|is missing from the linked file|edited by hand"


@contextmanager
def watching():
    """Gives a list of what handlers, timers, polls and updates raise: Blender only prints those."""
    before, faults = sys.excepthook, []
    sys.excepthook = lambda *raised: faults.append("".join(traceback.format_exception(*raised)))
    try:
        yield faults
    finally:
        sys.excepthook = before


class Walk:
    """`start` is a .blend to begin with, and to link from."""

    def __init__(self, seed, start, folder):
        self.random, self.start, self.folder = random.Random(seed), str(start), Path(folder)
        self.log, self.faults, self.finished = [], [], set()
        self.moves = {
            self.operate: 40,
            self.change_setting: 14,
            self.select: 12,
            self.undo: 10,
            self.redo: 3,
            self.switch_mode: 4,
            self.delete: 4,
            self.duplicate: 2,
            self.transform: 4,
            self.rename: 1,
            self.hide: 2,
            self.edit_shape: 2,
            self.change_frame: 2,
            self.second_scene: 2,
            self.switch_scene: 2,
            self.link: 2,
            self.change_library: 1,
            self.reopen: 2,
        }

    def note(self, *words):
        self.log.append(" ".join(map(str, words)))
        print(">", self.log[-1], flush=True)  # a crash of Blender's would take the log with it

    def run(self, steps):
        with watching() as self.faults:
            self.open(self.start)
            for _ in range(steps):
                self.step()
                self.work(
                    self.random.choice((0, 0, 1, 2, _MOST_SLICES))
                )  # so the next move meets jobs midway
                self.draw()
                if self.faults:
                    return
            self.export()

    def step(self):
        move = self.random.choices(list(self.moves), list(self.moves.values()))[0]
        move()
        bpy.context.view_layer.update()

    def work(self, slices):
        for _ in range(slices):
            if not jobs.run_slice():
                break

    def draw(self):
        overlay.collect(bpy.context)
        draw_tab(bpy.context, folded_too=True)

    def export(self):
        if bpy.context.scene.library:
            bpy.context.window.scene = next((s for s in bpy.data.scenes if not s.library), bpy.context.scene)
        self.note("export")
        target = self.folder / "last.json"
        if self.call(bpy.ops.navtools.export_json, filepath=str(target)):
            load_asset(target)
        elif not re.search(_NO_EXPORT, self.log[-1]):
            self.faults.append(f"The scene does not export: {self.log[-1]}")

    def call(self, operator, how="EXEC_DEFAULT", **arguments):
        if not operator.poll():
            return False
        try:
            return "CANCELLED" not in operator(how, True, **arguments)
        except RuntimeError as error:  # how Blender passes on a report of an error
            if "Traceback" in str(error):
                self.faults.append(str(error))
            self.note("  refused:", str(error).strip()[:200])
            return False

    # The extension's operators and settings

    def operate(self):
        name = self.random.choice([each for each in dir(bpy.ops.navtools) if each not in _NOT_WALKED])
        operator = getattr(bpy.ops.navtools, name)
        for _ in range(12):  # most buttons want something selected
            if operator.poll():
                break
            self.select()
        arguments = self.arguments(name)
        self.note(name, arguments)
        if self.call(operator, **arguments):
            self.finished.add(name)

    def arguments(self, name):
        arguments = {}
        for field in _fields(getattr(bpy.ops.navtools, name).get_rna_type()):
            if field.identifier == "filepath":
                ending = _FILE_ENDINGS.get(name.removeprefix("export_"), ".json")
                arguments["filepath"] = str(self.folder / f"{'types' if 'types' in name else 'nav'}{ending}")
            elif self.random.random() < 0.6 and (value := self.value(field)) is not None:
                arguments[field.identifier] = value
        return arguments

    def change_setting(self):
        owners = [bpy.context.scene] * 3 + [self.any_object(), self.pick(bpy.data.collections)]
        owner = self.random.choice(owners)
        if owner is None or not owner.is_editable:
            return
        group, field = self.random.choice(list(_settings(owner)))
        value = (
            self.pick([None, *self.targets(field)]) if field.type == "POINTER" else self.value(field, group)
        )
        if value is not None or field.type == "POINTER":
            self.note("set", owner.name, group.bl_rna.identifier, field.identifier, repr(value))
            setattr(group, field.identifier, value)
            self.push()

    def targets(self, field):
        kind = getattr(bpy.types, field.fixed_type.identifier)
        pools = (bpy.context.scene.objects, bpy.data.collections, bpy.data.scenes, bpy.data.materials)
        return [each for pool in pools for each in pool if isinstance(each, kind)]

    def value(self, field, group=None):
        """Within the property's limits. Numbers stay near what they were, so that jobs stay short."""
        choose = self.random.choice
        if field.type == "BOOLEAN":
            return self.random.random() < 0.5
        if field.type == "ENUM":
            chosen = self.pick([item.identifier for item in field.enum_items])
            return {chosen} if field.is_enum_flag and chosen else chosen
        if field.type == "STRING":
            names = [each.name for each in (*bpy.context.scene.navtools.areas, *bpy.context.scene.objects)]
            return choose(["", "human", "mud", 'Żółw "1"', self.pick(names) or ""])
        if field.type not in ("INT", "FLOAT"):
            return None
        if field.array_length:
            return self.point() if field.array_length == 3 and field.hard_max > 1 else None
        now = getattr(group, field.identifier) if group else field.default
        value = choose((0, -1, 1, 2, 3, now * 2, now / 2, now + 1))
        if field.type == "FLOAT" and value < field.soft_min:
            value = max(now / 2, field.soft_min)
        value = min(max(value, field.hard_min), field.hard_max)
        return int(value) if field.type == "INT" else value

    def point(self):
        return (self.random.randint(-2, 14), self.random.randint(-1, 9), self.random.choice((0, 0, 0, 1, 8)))

    # The rest of Blender

    def pick(self, items):
        return self.random.choice(list(items)) if len(items) else None

    def any_object(self):
        """Every kind is as likely as any other."""
        objects = sorted(bpy.context.view_layer.objects, key=lambda each: each.name_full)
        kind = self.pick(sorted({each.navtools.kind for each in objects}))
        return self.pick([each for each in objects if each.navtools.kind == kind])

    def push(self):
        bpy.ops.ed.undo_push(message="Walk")

    def select(self):
        if bpy.context.mode != "OBJECT" or (first := self.any_object()) is None:
            return
        objects = bpy.context.view_layer.objects
        alike = [each for each in objects if each.navtools.kind == first.navtools.kind]
        others = [self.pick(alike), self.any_object()][: self.random.randint(0, 2)]
        for obj in list(objects.selected):
            obj.select_set(False)
        for obj in (*others, first):
            obj.select_set(True)
        objects.active = first
        bpy.context.scene.cursor.location = self.point()
        self.note("select", [each.name_full for each in (first, *others)])

    def undo(self):
        self.note("undo")
        self.call(bpy.ops.ed.undo)

    def redo(self):
        self.undo()
        self.work(1)
        self.note("redo")
        self.call(bpy.ops.ed.redo)

    def switch_mode(self):
        if bpy.context.mode != "OBJECT":
            self.leave_edit_mode()
            return
        self.select()
        obj = bpy.context.view_layer.objects.active
        if obj and obj.type in ("MESH", "CURVE") and obj.is_editable and obj.visible_get():
            self.note("Edit Mode")
            if self.call(bpy.ops.object.mode_set, mode="EDIT"):
                self.call((bpy.ops.mesh if obj.type == "MESH" else bpy.ops.curve).select_all, action="SELECT")

    def leave_edit_mode(self):
        if bpy.context.mode != "OBJECT":
            self.note("Object Mode")
            self.call(bpy.ops.object.mode_set, mode="OBJECT")

    def edit_shape(self):
        if bpy.context.mode == "OBJECT":
            self.switch_mode()
        if tools := {"EDIT_MESH": bpy.ops.mesh, "EDIT_CURVE": bpy.ops.curve}.get(bpy.context.mode):
            name = self.random.choice(("delete", "subdivide", "duplicate"))
            self.note("edit", name)
            self.call(getattr(tools, name))

    def delete(self):
        self.select()
        obj, how = bpy.context.view_layer.objects.active, self.random.choice("XXOOC")
        if how == "X":  # pointer properties keep it alive
            self.note("delete")
            self.call(bpy.ops.object.delete)
        elif obj and bpy.context.mode == "OBJECT":
            gone = obj if how == "O" else obj.users_collection[0]
            if not gone.is_embedded_data and not gone.library:
                self.note("remove", gone.name)
                bpy.data.batch_remove([gone])
                self.push()

    def duplicate(self):
        self.select()
        self.note("duplicate")
        self.call(bpy.ops.object.duplicate, linked=self.random.random() < 0.5)

    def transform(self):
        if (obj := self.any_object()) and obj.is_editable:
            name = self.random.choice(("location", "location", "rotation_euler", "scale"))
            value = [self.random.choice((1, 1, 2, -1, 0)) for _ in "xyz"] if name == "scale" else self.point()
            self.note(name, obj.name, value)
            setattr(obj, name, value)
            self.push()

    def rename(self):
        if (obj := self.any_object()) and obj.is_editable:
            self.note("rename", obj.name)
            obj.name = self.random.choice(("Tür\\1", "Gate", "路", "Floor"))
            self.push()

    def hide(self):
        layer = self.pick(bpy.context.view_layer.layer_collection.children)
        owner, name = self.random.choice(((layer, "exclude"), (self.any_object(), "hide_viewport")))
        if owner and bpy.context.mode == "OBJECT" and owner.id_data.is_editable:
            self.note("toggle", name, owner.name)
            setattr(owner, name, not getattr(owner, name))
            self.push()

    def change_frame(self):
        self.note("frame", frame := self.random.randint(0, 60))
        bpy.context.scene.frame_set(frame)

    def second_scene(self):
        self.leave_edit_mode()
        if len(bpy.data.scenes) > 2:
            self.note("delete the scene")
            self.call(bpy.ops.scene.delete)
        else:
            self.note("new scene", kind := self.random.choice(("NEW", "EMPTY", "LINK_COPY", "FULL_COPY")))
            self.call(bpy.ops.scene.new, type=kind)

    def switch_scene(self):
        self.leave_edit_mode()
        scene = bpy.context.window.scene = self.pick(bpy.data.scenes)
        self.note("show", scene.name_full)
        self.push()

    def link(self):
        """A collection, an instance of one, or the whole scene; linked or appended."""
        self.leave_edit_mode()
        scene, how = bpy.context.scene, self.random.choice(("collection", "instance", "scene"))
        if not scene.is_editable or bpy.data.filepath == self.start:
            self.reopen()
            return
        linked = self.random.random() < 0.75
        with bpy.data.libraries.load(self.start, link=linked) as (offered, taken):
            pool = "scenes" if how == "scene" else "collections"
            setattr(taken, pool, [self.pick(sorted(getattr(offered, pool)))])
        (arrived,) = getattr(taken, pool)
        self.note("link" if linked else "append", how, arrived.name)
        if how == "scene":
            bpy.context.window.scene = arrived
        elif how == "instance":
            instancer = bpy.data.objects.new("Instance", None)
            instancer.instance_type, instancer.instance_collection = "COLLECTION", arrived
            instancer.location = (12, 0, 0)
            scene.collection.objects.link(instancer)
        elif arrived not in scene.collection.children_recursive:
            scene.collection.children.link(arrived)
        self.push()

    def change_library(self):
        if (library := self.pick(bpy.data.libraries)) and bpy.context.scene.is_editable:
            self.leave_edit_mode()
            if self.random.random() < 0.5:
                self.note("reload the library")
                library.reload()
                self.push()
            else:
                self.note("lose the library")
                library.filepath = str(self.folder / "missing.blend")
                self.reopen()

    def reopen(self):
        self.note("save and open")
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "walk.blend"), copy=True)
        self.open(self.folder / "walk.blend")

    def open(self, path):
        with suppress(RuntimeError):  # a missing library is reported as an error
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False)
        if path == self.start:  # nothing may be written beside it
            bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "walk.blend"))
        self.push()


def _fields(struct):
    return [each for each in struct.properties if each.identifier != "rna_type"]


def _settings(owner, depth=0):
    """(group, property) for whatever a panel may offer. Records have no label of their own."""
    for field in _fields(owner.bl_rna):
        if not depth and not field.identifier.startswith("navtools"):
            continue
        value = getattr(owner, field.identifier)
        if field.type == "COLLECTION":
            for item in value:
                yield from _settings(item, depth + 1)
        elif isinstance(value, bpy.types.PropertyGroup):
            yield from _settings(value, depth + 1)
        elif field.name != field.identifier and not field.is_readonly:
            yield owner, field


def save_start(folder):
    """The little world as a file."""
    bpy.ops.wm.read_homefile(use_empty=True)
    little_world.build(bpy.context)
    bpy.ops.wm.save_as_mainfile(filepath=str(start := Path(folder) / "start.blend"))
    return start


def main(first, last, steps=60):
    faulthandler.enable()
    load_extension().register()
    folder, failed, finished = tempfile.mkdtemp(), 0, set()
    start = save_start(folder)
    for seed in range(first, last):
        print(f"Seed {seed}", flush=True)
        walk = Walk(seed, start, folder)
        try:
            walk.run(steps)
        except Exception:
            walk.faults.append(traceback.format_exc())
        finished |= walk.finished
        if walk.faults:
            failed += 1
            print(f"Seed {seed} failed:\n{walk.faults[0]}", flush=True)
    print(
        f"{failed} of {last - first} walks failed. Never finished:",
        *sorted(set(dir(bpy.ops.navtools)) - finished),
    )
    sys.stdout.flush()
    shutil.rmtree(folder)
    os._exit(bool(failed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
