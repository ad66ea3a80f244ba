"""One line of the result, and the timing of a whole process."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""
    holds: bool | None = None

    def as_row(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.holds]
        return f"| {self.what} | {self.measured} | {self.target} | {verdict} |"


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{span(self.seconds)}, {self.megabytes:.0f} MB"


def span(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"


def within(what: str, seconds: Sequence[float], limit: float) -> Figure:
    median = statistics.median(seconds)
    measured = f"{span(median)} (slowest {span(max(seconds))})"
    return Figure(what, measured, f"{limit * 1000:,.0f} ms", median <= limit)


def median_of(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def cost_of(command: Sequence[str], folder: Path) -> Cost:
    """The memory is the peak of its largest process.

    GNU time starts it, since a child of this process would begin with this process's peak.
    """
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as peak:
        began = perf_counter()
        timed = ["time", "--format=%M", f"--output={peak.name}", *command]
        ended = subprocess.run(timed, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        seconds = perf_counter() - began
        if ended.returncode or not output.tell():
            output.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{os.fsdecode(output.read())}")
        return Cost(seconds, int(peak.read()) / 1024)


def probed(module: str, *arguments: object) -> Any:
    """What a module of `probes` prints from a process of its own. It is told when it was started."""
    command = [sys.executable, "-m", f"benchmarks.probes.{module}", str(perf_counter()), *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
