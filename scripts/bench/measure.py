"""Running a program, timing it, and printing tables."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{brief(self.seconds)} s, {self.megabytes:.0f} MB"


def brief(number: float) -> str:
    return f"{number:.0f}" if number >= 100 else f"{number:#.3g}"


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.megabytes for cost in costs),
    )


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {otherwise}")


def table(*rows: Sequence[object]) -> None:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    print(lines[0], "|---" * len(rows[0]) + "|", *lines[1:], "", sep="\n", flush=True)


class Folder:
    """A new folder, in which programs run."""

    def __init__(self, name: str, files: Mapping[str, str], env: Mapping[str, str] = {}) -> None:
        self.path = Path(name).absolute()
        self.env = {**os.environ, **env}
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir()
        for file, text in files.items():
            (self.path / file).parent.mkdir(parents=True, exist_ok=True)
            (self.path / file).write_text(text)

    def run(self, command: str) -> str:
        done = subprocess.run(
            shlex.split(command),
            cwd=self.path,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )
        require(done.returncode == 0, f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def json(self, command: str) -> Any:
        return json.loads(self.run(command))

    def time(self, command: str, says: str = "") -> Cost:
        cost = self.time_within(3600, command, says)
        if cost is None:
            sys.exit(f"FAILED: {command} took over an hour")
        return cost

    def time_within(self, seconds: float, command: str, says: str) -> Cost | None:
        """All that it prints goes to a file, which must then have `says` in it."""
        log, usage = self.path / "run.log", self.path / "usage.log"
        # A child of Python's own would start with Python's peak memory.
        limited = ["time", "-f", "%M", "-o", str(usage), "timeout", "-s", "KILL", str(seconds)]
        with log.open("w") as output:
            start = time.perf_counter()
            done = subprocess.run(
                limited + shlex.split(command),
                cwd=self.path,
                env=self.env,
                stdout=output,
                stderr=output,
                check=False,
            )
            took = time.perf_counter() - start
        if took >= seconds:
            return None
        said = self.said()
        require(done.returncode == 0, f"{command} exited with {done.returncode}\n{said[-2000:]}")
        require(says in said, f"{command} did not say {says!r}\n{said[-2000:]}")
        return Cost(took, int(usage.read_text()) * 1024 / 1e6)

    def said(self) -> str:
        """What the last timed run printed."""
        return (self.path / "run.log").read_text()


@contextmanager
def sandbox(conditions: str = "") -> Iterator[dict[str, str]]:
    """A new sandbox, as the variables that turn it on."""
    folder = Folder("sandbox", {})
    folder.run("hullform sandbox up -dir=box")
    try:
        folder.run(f"hullform sandbox set -dir=box {conditions}")
        exports = shlex.split(folder.run("hullform sandbox env -dir=box"))
        yield dict(word.split("=", 1) for word in exports if word != "export")
    finally:
        folder.run("hullform sandbox down -dir=box")
