"""The manual's samples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from hypsim.cli import reference
from hypsim.registry import Registry, installed

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_the_samples_run(page, tmp_path):
    """A block marked `file=NAME` is saved, and then any `hypsim run NAME` on the page is run."""
    program = []
    for language, marks, text in blocks(page):
        if language == "toml":
            tomllib.loads(text)
        if marks.startswith(" file="):
            (tmp_path / marks.removeprefix(" file=")).write_text(text, encoding="utf-8")
        elif language == "python" and "notest" not in marks:
            program.append(text)
        elif language == "sh":
            for words in map(shlex.split, re.findall(r"^hypsim run .*", text, re.MULTILINE)):
                if (tmp_path / words[2]).exists():
                    run_python(["-m", *words, "--jobs", "1"], tmp_path)
    if program:
        (tmp_path / "samples.py").write_text("\n".join(program), encoding="utf-8")
        run_python(["samples.py"], tmp_path)


def run_python(arguments, folder):
    run = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_scenarios_exist(page):
    text = page.read_text(encoding="utf-8")
    links = [page.parent / link for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)]
    scenarios = [ROOT / name for name in re.findall(r"scenarios/[\w-]+\.toml", text)]
    assert [path for path in links + scenarios if not path.exists()] == []


def test_the_reference_is_current():
    """Renew it with `hypsim list --markdown > docs/reference.md`, where no plugin is installed."""
    built_in = Registry(tuple(entry for entry in installed().entries if entry.origin == "hypsim"))
    page = "\n".join(reference.markdown(built_in, reference.KINDS)).rstrip()
    assert (ROOT / "docs" / "reference.md").read_text(encoding="utf-8").rstrip() == page
