"""Whole stacks in the sandbox, against the time that Azure itself takes."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import workloads
from against_peers import APPLY, EMPTY_PLAN, PLAN
from measure import Folder, brief, median, require, sandbox, table

# Azure's rate limits do not shrink with its durations, so a much smaller share would measure those.
AZURE = "-durations=50 -latency-ms=100"


def critical_paths(_runs: int) -> None:
    """One run each, since nearly all of it is waiting."""
    with sandbox() as env:
        folder = Folder("hypershift", {}, env)
        folder.run("hullform new hypershift .")
        folder.run(f"hullform -chdir=given {APPLY}")
        folder.run(f"hullform sandbox set {AZURE}")
        hypershift = against_critical_path(folder)
    with sandbox(f"{AZURE} -hollow-clusters=true") as env:
        stacks = against_critical_path(Folder("stacks", workloads.stacks(20), env))
    table(
        ["Work", "Steps", "Plan and apply", "Critical path", "Self-timed", "Ratio", "Requests"],
        ["`examples/hypershift`", *hypershift],
        ["20 independent stacks", *stacks],
    )


def against_critical_path(folder: Folder) -> list[object]:
    cost = folder.time(f"hullform {APPLY} -json")
    events = [json.loads(line) for line in folder.said().splitlines() if line.startswith("{")]
    steps = [event["hook"] for event in events if event["type"] == "apply_complete"]
    azure = folder.json("hullform sandbox show")
    state = folder.json("hullform show -json")["values"]["root_module"]
    ids = {it["address"]: str(it["values"].get("id")).lower() for it in resources_in(state)}
    operations: dict[str, float] = defaultdict(float)
    for operation in azure["operations"]:
        operations[operation["id"].lower()] += operation["seconds"]

    # An operation counts for as long as Azure took, so the time to notice its end is against us.
    # Any other step counts for as long as we took over it, and that share is given too.
    least: dict[str, tuple[float, float]] = {}
    for step in steps:
        address, took = step["resource"]["addr"], step["elapsed_seconds"]
        block = re.sub(r"\[[^]]*\]$", "", address)
        in_azure = operations.get(ids.get(address, ""))
        counted = (min(took, in_azure), 0.0) if in_azure else (took, took)
        least[block] = max(least.get(block, counted), counted)
    earlier = defaultdict(list)
    for edge in re.finditer(r'^  (".*?") -> (".*?")(?: \[|$)', folder.run("hullform graph"), re.MULTILINE):
        # Order among a block's own instances is left out, which shortens the path.
        if edge[1] != edge[2]:
            earlier[json.loads(edge[2])].append(json.loads(edge[1]))
    require(operations and earlier, "there is no path to measure")

    @functools.cache
    def end_of(block: str) -> tuple[float, float]:
        own, before = least.get(block, (0, 0)), max(map(end_of, earlier[block]), default=(0, 0))
        return own[0] + before[0], own[1] + before[1]

    path, self_timed = max(map(end_of, least))
    times = [f"{brief(seconds)} s" for seconds in (cost.seconds, path, self_timed)]
    return [len(steps), *times, f"{cost.seconds / path:.3f}x", azure["requests"]]


def resources_in(module: Any) -> Iterator[Any]:
    yield from module.get("resources", [])
    for child in module.get("child_modules", []):
        yield from resources_in(child)


def example(runs: int) -> None:
    commands = {
        "First plan": PLAN,
        "Apply": APPLY,
        "Plan, no changes": EMPTY_PLAN,
        "Destroy": "destroy -auto-approve",
    }
    rounds = []
    for _ in range(runs):
        with sandbox() as env:
            folder = Folder("example", {}, env)
            folder.run("hullform new kaito .")
            rounds.append([folder.time(f"hullform {command}") for command in commands.values()])
    table(list(commands), [f"{brief(median(it).seconds)} s" for it in zip(*rounds, strict=True)])
