"""Run `python -m tests.benchmarks [NAME ...]`, where `bench_NAME.py` yields its `lines()`."""

import importlib
import sys
from pathlib import Path

files = sorted(Path(__file__).parent.glob("bench_*.py"))
print("| case | hypsim | compared with | ratio | target | met |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or [file.stem.removeprefix("bench_") for file in files]:
    for *cells, met in importlib.import_module(f"tests.benchmarks.bench_{name}").lines():
        verdict = "" if met is None else "yes" if met else "**no**"
        print("|", " | ".join([*cells, verdict]), "|", flush=True)
