"""Wall time and peak memory of a command, all its processes included."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s | {self.peak_bytes / 1e9:.2f} GB"


def python(*arguments: str | Path, home: Path | None = None) -> Cost:
    environment = os.environ | ({"WAREHOUSE_HOME": str(home)} if home else {})
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, *arguments], env=environment, stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
                process.wait(0.05)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if process.returncode:
        raise SystemExit(f"{arguments} failed:\n{text}")
    return Cost(seconds, peak, text)


def warehouse(home: Path, *arguments: str) -> Cost:
    return python("-m", "warehouse", *arguments, home=home)
