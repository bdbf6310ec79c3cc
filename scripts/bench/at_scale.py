"""What ten times the size costs."""

import statistics
from collections.abc import Callable

import workloads
from against_peers import APPLY, EMPTY_PLAN, PLAN
from measure import Cost, Folder, brief, median, table

# The costs of a plan, an apply and a second plan, and the bytes of the state's folder.
Life = tuple[list[Cost], int]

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
        # The sizes take turns, since a machine's speed wanders.
        lives = [life(files(it), it * objects_each) for it in [size // 10, size] * runs]
        (small, small_state), (large, large_state) = typical(lives[::2]), typical(lives[1::2])
        growth = [
            f"{big} ({big.seconds / little.seconds:.1f}x, {big.megabytes / little.megabytes:.1f}x)"
            for little, big in zip(small, large, strict=True)
        ]
        state = f"{brief(large_state / 1e6)} MB ({large_state / small_state:.1f}x)"
        rows.append([name, f"{size:,}", *growth, state])
    table(["Shape", "Size", "First plan", "Apply", "Plan, no changes", "State"], *rows)


def life(files: dict[str, str], objects: int) -> Life:
    commands = {PLAN: f"{objects} to add", APPLY: f"{objects} added", EMPTY_PLAN: "No changes"}
    folder = Folder("scale", files)
    costs = [folder.time(f"hullform {it}", says) for it, says in commands.items()]
    stored = (folder.path / "hullform.state").rglob("*")
    return costs, sum(file.stat().st_size for file in stored if file.is_file())


def typical(lives: list[Life]) -> Life:
    costs, sizes = zip(*lives, strict=True)
    return [median(it) for it in zip(*costs, strict=True)], statistics.median_low(sizes)
