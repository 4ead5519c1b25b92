import math
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

from hypsim import ComponentError, Fermi, InputError, Observable, Pareto, Sequence
from hypsim.registry import installed
from hypsim.tables import from_table, to_table

KERNEL = """
import attrs
from hypsim import ConnectionKernel

@attrs.frozen(kw_only=True)
class SoftStep(ConnectionKernel):
    width: float = 1.0

    def weight(self, pairs):
        return 1 / (1 + pairs.scaled_distance / self.width)
"""


@attrs.frozen(kw_only=True)
class Everything(Observable):
    count: int = 1
    flag: bool = False
    sizes: tuple[float, ...] = ()
    either: int | str | None = None
    inner: Observable = attrs.field(
        factory=lambda: installed().build("observables", {"type": "mean_degree"})
    )

    def measure(self, network, rng):
        return self.count


@pytest.mark.parametrize(
    ("kind", "table", "message"),
    [
        ("kernel", {"type": "Fermy"}, "type: there is no type 'Fermy'. Did you mean 'fermi'"),
        ("kernel", {"beta": 2}, "type: is missing. Choose from: .*fermi"),
        ("kernel", "fermi", "must be a table"),
        ("kernel", {"type": "fermi", "beta": "2"}, "beta: must be a number, not '2'"),
        ("kernel", {"type": "fermi", "beta": True}, "beta: must be a number, not true"),
        ("kernel", {"type": "fermi", "beta": math.nan}, "beta: must be a number, not nan"),
        ("kernel", {"type": "fermi", "beta": -1}, "beta: must be above 0"),
        ("space", {"type": "sphere", "dimension": 2.7}, "dimension: must be a whole number"),
        ("degrees", {"type": "pareto"}, "mean: is missing"),
        ("degrees", {"type": "pareto", "mean": math.inf}, "mean: must be finite"),
        ("degrees", {"type": "pareto", "mean": 4, "calibrate": "men"}, "Did you mean 'mean'"),
        ("degrees", {"type": "sequence", "values": [1, "a"]}, "values: must be a list"),
        ("observables", {"type": "everything", "flag": "false"}, "flag: must be true or false"),
        ("observables", {"type": "everything", "sizes": "12"}, "sizes: must be a list"),
        ("observables", {"type": "everything", "either": 0.5}, "either: must be a whole"),
        (
            "observables",
            {"type": "everything", "inner": {"type": "?"}},
            r"inner\.type: there is no",
        ),
    ],
)
def test_a_bad_table_is_refused_with_its_key(kind, table, message):
    with pytest.raises(InputError, match=message):
        installed().with_classes([Everything]).build(kind, table)


@pytest.mark.parametrize(
    "component",
    [
        Fermi(beta=math.inf),
        Pareto(mean=4),
        Sequence(values=[1, 2.5]),
        Everything(count=3, sizes=(1.0, 2.0), either="x", inner=Everything()),
    ],
)
def test_a_component_survives_its_table(component):
    registry = installed().with_classes([Everything])
    assert registry.build(component.kind, to_table(component)) == component


def test_paths_start_from_the_given_folder():
    assert from_table(Sequence, {"path": "k.txt"}, Path("study")).path == Path("study/k.txt")


def test_a_file_needs_no_hook():
    registry = installed().with_source(KERNEL, Path("mine.py"))
    assert registry.build("kernel", {"type": "soft_step", "width": 2}).width == 2
    assert registry.of_kind("kernel")["soft_step"].origin == "mine.py"
    assert "soft_step" not in installed().of_kind("kernel")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (KERNEL.replace("SoftStep", "Fermi"), "name 'fermi', which hypsim already has"),
        (KERNEL.replace("@attrs.frozen(kw_only=True)", ""), "needs @attrs.frozen"),
        (KERNEL.replace("def weight", "def wieght"), "SoftStep.*must define weight"),
        (KERNEL + "1 / 0", "line 11: ZeroDivisionError"),
        ("def (", "SyntaxError"),
    ],
)
def test_a_faulty_file_is_named(source, message):
    with pytest.raises(InputError, match=f"mine.py: .*{message}"):
        installed().with_source(source, Path("mine.py"))


def test_only_components_can_be_registered():
    with pytest.raises(ComponentError, match="not a subclass"):
        installed().with_classes([dict])


HOOKED = KERNEL + "\ndef hypsim_components():\n    return [SoftStep]"


def with_installed(folder, plugins, program):
    for name, source in plugins.items():
        (folder / f"{name}.py").write_text(source)
        (info := folder / f"{name}-1.0.dist-info").mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[hypsim]\n{name} = {name}\n")
    command = [sys.executable, "-c", f"from hypsim.registry import installed\n{program}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_installed_plugins_load_and_a_broken_one_harms_no_other(tmp_path):
    program = (
        "print(installed().build('kernel', {'type': 'soft_step'}))\n"
        "installed().build('kernel', {'type': 'from_broken'})"
    )
    run = with_installed(tmp_path, {"sound": HOOKED, "broken": "import absent"}, program)
    assert run.stdout.startswith("SoftStep(")
    assert "The plugin broken failed to load (ModuleNotFoundError" in run.stderr


def test_an_edited_plugin_has_another_version(tmp_path):
    """Stored results and workers are matched by version, and must not mix across an edit."""
    program = "print(installed().of_kind('kernel')['soft_step'].version)"
    before, after = (
        with_installed(tmp_path, {"sound": source}, program).stdout
        for source in (HOOKED, HOOKED.replace("1 + ", "1.5 + "))
    )
    assert before[:4] == after[:4] == "1.0+"
    assert before != after
