"""Small scenarios, and ways to launch them."""

import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

from hypsim.cli.main import main

LAUNCHER = [sys.executable, "-m", "hypsim"]

MODEL = """
nodes = 60
space = { type = "sphere", dimension = 1 }
degrees = { type = "pareto", mean = 5, exponent = 2.5 }
kernel = { type = "fermi", beta = 5 }
"""

# It logs each task as it starts, and misbehaves at the value of x that it is told to.
PROBE = '''
import os
import signal
import time
from pathlib import Path

import attrs

from hypsim import Observable


@attrs.frozen(kw_only=True)
class Probe(Observable):
    """A random number.

    x: any number.
    """

    requires = ()
    x: float = 0
    path: Path | None = None

    def measure(self, network, rng):
        control = Path(os.environ["PROBE_FOLDER"])
        with open(control / "log", "a") as log:
            print(self.x, os.getpid(), file=log)
        if (order := control / f"at-{self.x:g}").exists():
            action = order.read_text()
            if action == "raise":
                raise ZeroDivisionError("probe")
            if action == "die once":
                order.unlink()
            if action.startswith("die"):
                os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(60)
        time.sleep(float(os.environ.get("PROBE_SECONDS", 0)))
        return rng.random() + (float(self.path.read_text()) if self.path else 0)
'''


def probe_scenario(values, extra=""):
    """Write the probe and a sweep of it into the working folder."""
    Path("probe.py").write_text(PROBE)
    return write(
        f"""
        seed = 1
        plugins = ["probe.py"]
        observables = [{{ type = "probe" }}]
        {extra}
        sweep.x = {{ keys = ["observables.probe.x"], values = {list(values)} }}
        """
    )


def started():
    """The x and the process of each task that the probe has started."""
    lines = Path("log").read_text().splitlines() if Path("log").exists() else []
    return [(float(x), int(pid)) for x, pid in map(str.split, lines)]


def write(text, name="study.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def hypsim(*arguments, status=0):
    """Launch in this process, and give what was printed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def run(*arguments, out="out", status=0):
    return hypsim("run", "study.toml", "--out", out, "--jobs", 1, *arguments, status=status)


def spawn(*arguments, **options):
    return subprocess.Popen(
        [*LAUNCHER, *map(str, arguments)], stderr=subprocess.PIPE, text=True, **options
    )


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def csv(folder="out"):
    return Path(folder, "results.csv").read_text(encoding="utf-8")
