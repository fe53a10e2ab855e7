"""Each measurement is a fresh process, so that its memory is its own and nothing is warm by accident."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
PUBLIC_DATA = ROOT.parent / "shared" / "data"

Rows = Iterator[dict[str, str]]


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    status: int
    printed: str

    @property
    def report(self) -> dict[str, Any]:
        """The JSON on the last line printed."""
        return json.loads(self.printed.strip().splitlines()[-1])


def measure(command: Sequence[object], repeats: int = 1, status: int = 0) -> Measured:
    """The run with the median time."""
    runs = sorted((_run([str(part) for part in command]) for _ in range(repeats)), key=lambda run: run.seconds)
    if runs[0].status != status:
        raise RuntimeError(f"{command} ended with status {runs[0].status}:\n{runs[0].printed}")
    return runs[repeats // 2]


def _run(command: list[str]) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output)
        while process.poll() is None:
            peak = max(peak, peak_mb(process.pid))
            time.sleep(0.005)
        seconds = time.perf_counter() - started
        output.seek(0)
        return Measured(seconds, peak, process.returncode, output.read())


def peak_mb(pid: int) -> float:
    """The most memory that a process has held so far, from Linux's own record."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), 0.0)


def workbench(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "forest_core", "run", *arguments]


def job(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "benchmarks.jobs", *arguments]
