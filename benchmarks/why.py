"""How right and how fast `why` is. docs/benchmarks/why.md has the method."""

import argparse
import math
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from devtools.checkout import ROOT
from navtools.checks.findings import Finding, Reason
from navtools.checks.site import Site
from navtools.checks.why import Answer
from navtools.core.errors import NavError
from navtools.geometry.soup import Soup
from navtools.ground.agent import Agent
from navtools.ground.bake.settings import BakeSettings
from navtools.ground.bake.workers import using_processes
from navtools.ground.query import NavQuery

sys.path += [str(ROOT / "tests"), str(ROOT.parent / "shared" / "tools")]

import blockages
import levels
import scenes

LEVELS = (
    "nav_test.obj",
    "dungeon.obj",
    "undulating.obj",
    "dive_level.glb",
    "godot_navigation.obj",
    "zdm2.glb",
)
# Each is stopped by something that the default agent passes.
AWKWARD = (
    Agent("wide", radius=0.9),
    Agent("tall", height=3.6),
    Agent("stiff", max_step=0.15),
    Agent("weak", max_slope=22),
)


def public_level(name: str) -> Soup:
    if name == "town":
        return Soup.of(*scenes.town(200))
    return Soup.of(
        *levels.load_level(ROOT.parent / "shared" / "data" / "levels" / name, 2 if "godot" in name else 1)
    )


def questions(site: Site, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """From a random spot of the largest island to one of another, chosen by the root of its area."""
    query, rng = NavQuery(site.navmesh), np.random.default_rng(0)
    weights = np.sqrt(query.islands.areas[1:])
    for _ in range(count * bool(len(weights))):
        islands = 0, 1 + rng.choice(len(weights), p=weights / weights.sum())
        start, goal = (
            query.centre(rng.choice(np.flatnonzero(query.islands.labels == each))) for each in islands
        )
        yield start, goal


def seeded(count: int) -> None:
    print("| Blockage | Right | Worst figure | Worst place |\n| --- | --: | --: | --: |")
    for kind in blockages.KINDS:
        trials = [blockages.trial(kind, seed) for seed in range(count)]
        right = sum(not blockages.faults(*each) for each in trials)
        found = [(case, answer.findings[0]) for case, answer in trials if answer.findings]
        error = max(abs(each.measured - case.measured) for case, each in found)
        figure = f"{error:.2f}°" if found[0][0].reason == "slope" else f"{100 * error:.1f} cm"
        place = max(math.dist(each.position, case.place) for case, each in found)
        print(
            f"| {kind.__name__.replace('_', ' ')} | {right} of {count} | {figure} | {place:.2f} m |",
            flush=True,
        )


def speed(count: int, processes: int | None, names: list[str]) -> None:
    clock = time.process_time if processes == 1 else time.perf_counter
    print("| Level | Bake | Median | Worst |\n| --- | --: | --: | --: |")
    for name in names:
        soup, bakes = public_level(name), []
        for _ in range(3):
            with using_processes(processes):
                began = clock()
                site = blockages.site_of(soup)
                bakes.append(clock() - began)
        bake, ratios = statistics.median(bakes), []
        for start, goal in questions(site, count):
            began = clock()
            blockages.ask(replace(site), start, goal)  # a copy, so that nothing is cached
            ratios.append(1 + (clock() - began) / bake)
        print(f"| {name} | {bake:.2f} s | {statistics.median(ratios):.2f} | {max(ratios):.2f} |", flush=True)


def relaxed(agent: Agent, finding: Finding, margin: int) -> Agent:
    """The agent with one limit moved just past a measurement (margin 1), or just short of it (-1)."""
    value = finding.measured
    if finding.reason == Reason.NARROW:
        return replace(agent, radius=min(agent.radius, (value - 0.06 * margin) / 2))
    if finding.reason == Reason.LOW:
        return replace(agent, height=min(agent.height, value - 0.03 * margin))
    if finding.reason == Reason.STEP:
        return replace(agent, max_step=max(agent.max_step, value + 0.03 * margin))
    if finding.reason == Reason.SLOPE:
        return replace(agent, max_slope=max(agent.max_slope, value + 2 * margin))
    raise NavError("No setting closes a gap")


def opens(soup: Soup, agent: Agent, answer: Answer, margin: int, ends: tuple[np.ndarray, np.ndarray]) -> bool:
    for finding in answer.findings:
        agent = relaxed(agent, finding, margin)
    if agent.radius < 0.1:
        raise NavError("Too thin to bake")
    return NavQuery(blockages.site_of(soup, BakeSettings(agent, 0.1)).navmesh).reachable(*ends)


def confirmed(count: int, names: list[str], verbose: bool) -> None:
    print("| Level | Answers | Testable | Opens the route | Single obstacles | No less would do |")
    print("| --- | --: | --: | --: | --: | --: |")
    for name in names:
        soup, tally = public_level(name), Counter[str]()
        for agent in (Agent(), *AWKWARD):
            site, seen = blockages.site_of(soup, BakeSettings(agent, 0.1)), set()
            for ends in questions(site, count):
                answer = blockages.ask(site, *ends)
                if (figures := tuple((f.reason, round(f.measured, 2)) for f in answer.findings)) in seen:
                    continue
                seen.add(figures)
                tally["answers"] += 1
                try:
                    enough = opens(soup, agent, answer, 1, ends)
                    least = len(figures) == 1 and not opens(soup, agent, answer, -1, ends)
                except NavError:  # a gap, or a step higher than the agent
                    continue
                tally.update(testable=1, enough=enough, single=len(figures) == 1, least=least)
                if verbose and not (enough and (least or len(figures) > 1)):
                    print(agent.name, enough, least, np.round(ends, 2).tolist(), *answer.findings, sep="\n  ")
        cells = (tally[key] for key in ("answers", "testable", "enough", "single", "least"))
        print(f"| {name} | {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["seeded", "speed", "confirmed"])
    parser.add_argument(
        "--count", type=int, default=20, help="seeds for each blockage, or questions for each level"
    )
    parser.add_argument("--jobs", type=int, help="processes to bake with; with 1, times are CPU times")
    parser.add_argument("--levels", nargs="+", default=LEVELS, help="file names, or town")
    parser.add_argument("--verbose", action="store_true", help="print the answers that are not confirmed")
    args = parser.parse_args()
    if args.part == "seeded":
        seeded(args.count)
    elif args.part == "speed":
        speed(args.count, args.jobs, args.levels)
    else:
        confirmed(args.count, args.levels, args.verbose)
    levels.leave(0)


if __name__ == "__main__":
    main()
