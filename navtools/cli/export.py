"""Write the nav data that a .blend or an asset stores, in another format or other axes."""

import argparse
from pathlib import Path

from ..formats.asset import Asset, load_asset, save_asset
from .console import Console, Outcome
from .level import open_file
from .options import add_axes, add_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a .blend or a JSON asset")
    add_output(parser, "the file to write")
    parser.add_argument("--format", choices=["json"], default="json", help="the kind of file (json)")
    add_axes(parser, default=None)


def execute(args: argparse.Namespace, console: Console) -> Outcome:
    save_asset(stored_asset(args.file, console), args.output, args.axes)
    return Outcome({"files": [str(args.output)], "warnings": console.warnings}, f"Wrote {args.output}")


def stored_asset(path: Path, console: Console) -> Asset:
    if path.suffix.lower() != ".blend":
        return load_asset(path)
    context = open_file(path)
    from ..blender.sections import scene_to_asset

    context.scene.navtools_ground.auto_rebake = False  # an export writes what is stored
    return scene_to_asset(context, console.warn)
