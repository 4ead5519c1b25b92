import os
from pathlib import Path

import pytest

import hypsim


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    paths = [Path(hypsim.__file__).parents[1], *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, paths)))
    monkeypatch.setenv("PROBE_FOLDER", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
