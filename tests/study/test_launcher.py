import subprocess
import sys
from pathlib import Path

from hypsim.registry import installed
from tests.study.support import PROBE, hypsim, write


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "hypsim", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "describe" in shown.stdout
    assert "numpy" not in shown.stderr


def test_the_quickstart_is_copied_and_runs():
    assert "quickstart" in hypsim("new")
    hypsim("new", "quickstart")
    assert "clustering" in hypsim("run", "quickstart.toml", "--set=nodes=200", "--out=out")
    assert list(Path("out/figures").glob("*.png"))
    assert Path("out/networks/replica=0.edge").exists()


def test_new_overwrites_nothing():
    write("mine", "quickstart.toml")
    assert "exists already" in hypsim("new", "quickstart", status=2)
    assert Path("quickstart.toml").read_text() == "mine"
    assert "Did you mean 'quickstart'?" in hypsim("new", "quikstart", status=2)


def test_list_and_describe():
    listed = hypsim("list", "kernels")
    assert "fermi" in listed
    assert "pareto" not in listed
    described = hypsim("describe", "pareto")
    assert "mean (number, required)\n      the mean degree" in described
    assert 'calibrate (text, default "mean")' in described
    assert "Did you mean 'fermi'?" in hypsim("describe", "ferm", status=2)
    write(PROBE, "probe.py")
    assert "x (number, default 0)" in hypsim("describe", "probe", "--plugin=probe.py")
    assert "probe.py" in hypsim("list", "--plugin=probe.py")


def test_the_reference_has_every_component():
    page = hypsim("list", "--markdown")
    for entry in installed().entries:
        assert f"### {entry.cls.kind}: `{entry.cls.type_name()}`" in page
