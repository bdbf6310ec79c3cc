"""What ten times the size costs."""

from collections.abc import Callable

import workloads
from against_peers import APPLY, EMPTY_PLAN, PLAN
from measure import Cost, Folder, brief, median, table

# A name, the files for a size, the larger size, and the objects for each unit of size.
SHAPES: list[tuple[str, Callable[[int], dict[str, str]], int, int]] = [
    ("`core`", lambda size: {"main.tf": workloads.core(size)}, 30_000, 1),
    ("A `for_each` that another indexes", workloads.indexed, 10_000, 2),
    ("Module instances that as many others index", workloads.modules, 1_000, 4),
    ("A chain", workloads.chain, 10_000, 1),
    ("A map in tfvars", workloads.large_map, 10_000, 1),
]


def scale(runs: int) -> None:
    rows = []
    for name, files, size, objects_each in SHAPES:
        small, small_state = life(files(size // 10), size // 10 * objects_each, runs)
        large, large_state = life(files(size), size * objects_each, runs)
        growth = [
            f"{big} ({big.seconds / little.seconds:.1f}x, {big.megabytes / little.megabytes:.1f}x)"
            for little, big in zip(small, large, strict=True)
        ]
        state = f"{brief(large_state / 1e6)} MB ({large_state / small_state:.1f}x)"
        rows.append([name, f"{size:,}", *growth, state])
    table(["Shape", "Size", "First plan", "Apply", "Plan, no changes", "State"], *rows)


def life(files: dict[str, str], objects: int, runs: int) -> tuple[list[Cost], int]:
    """The costs of a plan, an apply and a second plan, and the bytes of the state's folder."""
    commands = {PLAN: f"{objects} to add", APPLY: f"{objects} added", EMPTY_PLAN: "No changes"}
    rounds = []
    for _ in range(runs):
        folder = Folder("scale", files)
        rounds.append([folder.time(f"hullform {it}", says) for it, says in commands.items()])
    stored = (folder.path / "hullform.state").rglob("*")
    size = sum(file.stat().st_size for file in stored if file.is_file())
    return [median(costs) for costs in zip(*rounds, strict=True)], size
