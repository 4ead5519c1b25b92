"""Start-up, and the cost of a sweep's bookkeeping."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from hypsim.study.bundled import bundled
from tests.benchmarks.harness import LAUNCHER, Line, faster, launch, seconds, under

BUSY = """
import time

import attrs

from hypsim import Observable


@attrs.frozen(kw_only=True)
class Busy(Observable):
    requires = ()
    seconds: float = 0
    x: int = 0

    def measure(self, network, rng):
        end = time.thread_time() + self.seconds
        while time.thread_time() < end:
            pass
        return rng.random()
"""


def lines():
    with tempfile.TemporaryDirectory() as name:
        yield from start_up(Path(name))
        yield from sweeps(Path(name))


def start_up(folder):
    quickstart = ["run", bundled()["quickstart"], "--out", folder / "quickstart", "--overwrite"]
    yield under("`hypsim --help`", seconds(lambda _: launch("--help")), 0.3)
    cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    start = time.perf_counter()
    assert b"Compiling" in launch(*quickstart, env=cold).stderr
    yield under("quickstart, the first time", time.perf_counter() - start, 45)
    yield under("quickstart", seconds(lambda _: launch(*quickstart, env=cold)), 4)


def sweeps(folder):
    (folder / "busy.py").write_text(BUSY)
    (folder / "busy.toml").write_text('plugins = ["busy.py"]\nobservables = [{ type = "busy" }]')

    def sweep(points, replicas, jobs, busy=0):
        """The launcher's wall time, and the peak memory of its own process."""
        changes = [
            f"--set=replicas={replicas}",
            f"--set=observables.busy.seconds={busy}",
            f"--set=sweep.observables.busy.x={{start=1, stop={points}, num={points}}}",
        ]
        command = [*LAUNCHER, "run", folder / "busy.toml", "--out", folder / "busy", "--overwrite"]
        start, peak = time.perf_counter(), 0
        driver = psutil.Popen([*command, f"--jobs={jobs}", *changes], stdout=subprocess.DEVNULL)
        while driver.poll() is None:
            peak = max(peak, driver.memory_info().rss)
            time.sleep(0.05)
        assert driver.returncode == 0
        return time.perf_counter() - start, peak

    (replicated, large), (_, small) = sweep(100, 1000, 2), sweep(100, 100, 2)
    yield under("a task, of 100 points × 1,000 tiny replicas", replicated / 1e5, 1e-3)
    yield under("a task, of 100,000 tiny points", sweep(100_000, 1, 2)[0] / 1e5, 1e-3)
    yield Line(
        "the driver's memory, 100,000 tasks",
        f"{large / 1e6:.0f} MB",
        f"10,000 tasks: {small / 1e6:.0f} MB",
        f"{large / small:.2f}× its memory",
        "≤ 1.1×",
        large <= 1.1 * small,
    )
    two, one = (sweep(20, 100, jobs, 0.03)[0] for jobs in (2, 1))
    yield faster("2,000 tasks of 30 ms, on 2 cores", two, "1 core", one, 1.8)
