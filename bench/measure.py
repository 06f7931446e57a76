"""Times one program, ours or a peer, in a process of its own."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cases import Case, Data

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ["RIDGE_BENCH"])
RSCRIPT = Path(os.environ["RIDGE_PEERS"]) / "r/bin/Rscript"
PATIENCE = 120  # seconds, for anything that has no limit of its own


class Failure(Exception):
    pass


@dataclass
class Timing:
    seconds: float
    megabytes: float
    stopped: bool = False  # at its time limit, so that seconds is a lower bound
    answer: list[float] = field(default_factory=list)  # predictions for the rows that were held back


def folder_of(data: Data) -> Path:
    """Returns the directory that holds the data, generating it the first time."""
    folder = CACHE / "data" / data.folder
    finished = folder / f"{data.file}.ready"
    if not finished.exists():
        folder.mkdir(parents=True, exist_ok=True)
        generate = [sys.executable, "-B", str(HERE / "datasets.py"), data.kind, str(data.rows), str(data.columns), data.file]
        subprocess.run(generate, cwd=folder, check=True)
        os.sync()  # so that writing it back does not disturb a timing
        finished.touch()
    return folder


def run(command: list[str], folder: Path, limit: float = PATIENCE, own_clock: bool = False) -> Timing:
    """Times a whole process or, with own_clock, takes the least of the times that it prints after `ready`."""
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True)
        assert child.stdout
        watchdog = threading.Timer(PATIENCE if own_clock else limit, child.kill)
        watchdog.start()
        times = []
        for line in child.stdout:
            if own_clock:
                times += [] if line == "ready\n" else [float(line)]
                watchdog.cancel()
                watchdog = threading.Timer(PATIENCE if times else limit, child.kill)
                watchdog.start()
        expired = watchdog.finished.is_set()
        watchdog.cancel()
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        if child.returncode and (expired or elapsed >= limit and child.returncode < 0):
            return Timing(limit, megabytes, stopped=True)
        if child.returncode:
            errors.seek(0)
            raise Failure((errors.read().strip() or f"exit status {child.returncode}").splitlines()[-1])
        return Timing(min(times) if own_clock else elapsed, megabytes)


def spell(command: str, data: Data) -> list[str]:
    program, *arguments = shlex.split(command.replace("DATA", data.source).replace("FILE", data.file))
    return [str(CACHE / "bin" / program), *arguments]


def time_ours(case: Case, runs: int) -> Timing:
    """Returns the best of some runs; fewer where they are long."""
    folder = folder_of(case.data)
    with open(folder / case.data.file, "rb") as file:
        while file.read(1 << 20):  # brings it into the page cache, so that no run waits for the disk
            pass
    if case.setup:
        run(spell(case.setup, case.data), folder)
    timings: list[Timing] = []
    began = time.perf_counter()
    while len(timings) < runs and time.perf_counter() - began < 1.5:
        timings.append(run(spell(case.command, case.data), folder, own_clock=case.in_process))
    best = min(timings, key=lambda timing: timing.seconds)
    if case.command.endswith("-o model.ridge") and not best.stopped:
        run(spell(f"ridge predict model.ridge new.{case.data.extension} -o answer.csv", case.data), folder)
        best.answer = [float(line.rpartition(",")[2]) for line in (folder / "answer.csv").read_text().splitlines()[1:]]
    return best


def time_peer(case: Case, peer: str, limit: float, runs: int, since: float) -> Timing:
    """Times a peer, unless a timing that says enough was saved after the moment `since`."""
    folder = folder_of(case.data)
    whole = case.data.size == "small" and not case.in_process
    saved = folder / f"{peer} on {case.data.file}{', whole' * whole}.json"
    if saved.exists() and saved.stat().st_mtime >= since:
        timing = Timing(**json.loads(saved.read_text()))
        if not timing.stopped or timing.seconds >= 0.8 * limit:
            return timing
    answer = folder / "answer.txt"
    answer.unlink(missing_ok=True)
    script = [str(RSCRIPT), str(HERE / "peers.R")] if "::" in peer else [sys.executable, "-B", str(HERE / "peers.py")]
    timing = run([*script, peer, case.data.file, str(1 if whole else runs)], folder, limit, own_clock=not whole)
    if answer.exists():
        timing.answer = [float(line) for line in answer.read_text().split()]
    saved.write_text(json.dumps(asdict(timing)))
    return timing
