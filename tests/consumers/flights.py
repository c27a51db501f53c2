"""Flights by the Godot add-on, and how far they stray from those of the preview."""

import json
import shutil
from dataclasses import dataclass

import numpy as np

from navtools import Asset, save_asset
from navtools.geometry.soup import BLOCKS_FLYERS
from navtools.sky.request import STANDING_HEIGHT, Arrival

from . import FOLDER, ROOT, run_godot, y_up, z_up

PROJECT = ROOT / "runtimes" / "godot"
NO_DIRECTION = (0, 0, 0)


@dataclass
class Flown:
    points: np.ndarray  # after each tick, with the bob of the wingbeat
    ups: np.ndarray
    motions: list  # as signalled
    failures: list
    arrived: bool
    frames: list  # milliseconds that each physics frame took

    def stray(self, track):
        """The greatest distance from the preview's flyer at the same moment."""
        ticks = range(max(len(self.points), len(track.points) - 1))
        theirs = self.points[np.minimum(ticks, len(self.points) - 1)]
        ours = np.array([track.pose_at((tick + 1) * track.dt).position for tick in ticks])
        return float(np.linalg.norm(theirs - ours, axis=1).max())


def call(method, *arguments, tick=0):
    listed = [value if isinstance(value, str | bool) else y_up(value) for value in arguments]
    return {"tick": tick, "method": method, "arguments": listed}


def calls_for(start, goal, flyer):
    heading = NO_DIRECTION if goal.heading is None else goal.heading
    place = call("place", start.position, start.velocity, NO_DIRECTION if start.facing is None else start.facing)
    if goal.arrival == Arrival.LAND:
        return [place, call("land_on", goal.position - (0, 0, STANDING_HEIGHT * flyer.radius), heading)]
    return [place, call("fly_to" if goal.arrival == Arrival.STOP else "fly_through", goal.position, heading)]


def flight(flyer, calls, ticks=9000, budget=1e6):
    return {"flyer": flyer.name, "calls": calls, "ticks": ticks, "budget": budget}


def fly_in_godot(soup, sky, flights, folder, axes="gltf", physics="DEFAULT"):
    shutil.copytree(PROJECT / "addons", folder / "addons", dirs_exist_ok=True)
    shutil.copy(FOLDER / "fly.gd", folder)
    (folder / "project.godot").write_text(f'config_version=5\n[physics]\n3d/physics_engine="{physics}"\n')
    save_asset(Asset(sky=sky), folder / "sky.json", axes)
    clockwise = soup.corners()[(soup.flags & BLOCKS_FLYERS) != 0, ::-1]
    (folder / "level.bin").write_bytes((clockwise[..., [0, 2, 1]] * (1, 1, -1)).astype("<f4").tobytes())
    (folder / "job.json").write_text(json.dumps({"flights": flights}))
    run_godot(folder, "--fixed-fps", "30", "--script", "res://fly.gd")
    tracks = json.loads((folder / "tracks.json").read_text("utf-8"))
    return [Flown(**{**track, "points": z_up(track["points"]), "ups": z_up(track["ups"])}) for track in tracks]
