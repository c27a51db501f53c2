"""Exports in the real consumers, against our own answers. docs/benchmarks/engines.md has the method."""

import argparse
import importlib
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from devtools.checkout import ROOT, load_extension
from navtools import Asset
from navtools.sky.flyer import PRESETS

sys.path.append(str(ROOT / "tests"))
consumers, flights, levels, survey = (
    importlib.import_module(f"consumers{name}") for name in ("", ".flights", ".levels", ".survey")
)

QUERIES = 200
FLIGHTS = 60


def compare_paths(name: str, asset: Asset, folder: Path) -> bool:
    asked, met = survey.Survey(asset, QUERIES), True
    seconds = []
    for file in dict.fromkeys(consumers.FILES.values()):
        began = time.process_time()
        consumers.export(asset, folder / file)
        seconds.append(f"{file} {time.process_time() - began:.2f} s")
    print(f"{name}: {len(asset.navmesh().triangles):,} triangles; CPU to export {', '.join(seconds)}")
    for consumer, tile_size in [*((each, None) for each in consumers.FILES), ("detour", 32)]:
        result = asked.of(consumer, folder, tile_size=tile_size)
        met &= min(result.reachable, result.unreachable) >= 0.99 and result.excess <= 0.15
        label = consumer + (f", {tile_size} m tiles" if tile_size else "")
        print(
            f"  {label:<20}{result.reachable:7.1%}{result.unreachable:7.1%}{result.excess:+8.1%}", flush=True
        )
    return met


def compare_flights(name: str, soup: Any, sky: Any, cases: list[Any], folder: Path) -> int:
    """Each case is a flyer, its calls and the preview's track. Returns how many are not flown alike."""
    flown = flights.fly_in_godot(
        soup, sky, [flights.flight(flyer, calls) for flyer, calls, _ in cases], folder
    )
    pairs = list(zip(flown, cases, strict=True))
    strays = np.array([each.stray(track) / flyer.radius for each, (flyer, _, track) in pairs])
    same = np.array([each.motions == flights.motions_of(track) for each, (_, _, track) in pairs])
    plans, ticks = [each.frames[0] for each in flown], np.concatenate([each.frames[1:] for each in flown])
    alike = int(((strays < 1) & same).sum())
    print(
        f"{name}: {alike} of {len(cases)} alike; stray in body radii: median {np.median(strays):.4f}, "
        f"worst {strays.max():.4f}; plan: median {np.median(plans):.0f} ms, worst {max(plans):.0f} ms; "
        f"tick {np.median(ticks):.3f} ms",
        flush=True,
    )
    return len(cases) - alike


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["paths", "flights"])
    only = parser.parse_args().only
    load_extension().register()
    bpy = importlib.import_module("bpy")
    bpy.ops.wm.read_homefile(use_empty=True)
    demo, met = levels.demo(bpy.context), True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if only != "paths":
            soup, cases = flights.demo_flights(bpy.context)
            for title, *case in cases:
                met &= not compare_flights(f"demo, {title}", soup, demo.sky, [case], folder)
            for title, scale in (("dragon", 1.0), ("bird", 0.2), ("drone", 0.05)):
                flyer = PRESETS[title]
                boxes, sky, flown = flights.cluttered_flights(flyer, scale, flyer.cruise_speed, FLIGHTS)
                cases = [
                    (flyer, flights.calls_for(start, goal, flyer), track) for start, goal, track in flown
                ]
                compare_flights(f"clutter, {title}", boxes.soup, sky, cases, folder)
        if only != "flights":
            print("Columns: agreement on reachable and on unreachable queries, and the mean excess of length")
            met &= compare_paths("demo", demo, folder)
            for level in ("dungeon.obj", "zdm2.glb"):
                met &= compare_paths(level, levels.public(level), folder)
            met &= compare_paths("town", levels.town(200), folder)
    print("Every target is met" if met else "A target is missed")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
