"""Lay out sky-roads through the free space of a level."""

import argparse
from dataclasses import replace

import numpy as np

from ..formats.asset import Asset, save_asset
from ..sky.airspace import Airspace
from ..sky.generate import RoadSettings, generate_roads
from ..sky.network import Sky
from .console import Console, Outcome
from .level import add_level, read_level
from .options import add_axes, add_output, number
from .sky_options import add_flyer, read_flyer, read_limits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_level(parser)
    add_output(parser)
    add_axes(parser)
    add_flyer(parser)
    parser.add_argument(
        "--spacing",
        type=number,
        metavar="F",
        help="least metres between waypoints (default: to suit the level)",
    )
    parser.add_argument(
        "--height",
        type=number,
        metavar="F",
        help="preferred metres above the ground (default: to suit the spacing)",
    )
    parser.add_argument(
        "--region",
        type=number,
        nargs=6,
        metavar=("X", "Y", "Z") * 2,
        help="two opposite corners of the box to fill (default: the whole level)",
    )


def execute(args: argparse.Namespace, console: Console) -> Outcome:
    region = (np.array(args.region[:3]), np.array(args.region[3:])) if args.region else None
    settings = RoadSettings(args.spacing, args.height, region)
    level, sky = read_level(args), Sky()
    flyer, limits = read_flyer(args, sky), read_limits(args, sky)
    with console.timed():
        airspace = Airspace(level, limits)
    network = console.run(generate_roads(airspace, flyer, sky.network, settings))
    flyers = (flyer, *(other for other in sky.flyers if other.name != flyer.name))
    save_asset(Asset(sky=replace(sky, network=network, flyers=flyers, limits=limits)), args.output, args.axes)
    waypoints, roads = len(network.waypoints), len(network.roads)
    length = sum(road.spline.length for road in network.roads)
    return Outcome(
        {"seconds": console.seconds, "waypoints": waypoints, "roads": roads},
        f"Wrote {args.output}: {waypoints} waypoints and {roads} roads, {length:,.0f} m in all",
    )
