"""An output folder, and the one process that may write to it."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import attrs
from filelock import FileLock, Timeout

from hypsim.errors import HypsimError, InputError
from hypsim.study import store
from hypsim.study.scenario import file_name
from hypsim.study.store import Store
from hypsim.study.sweep import plain
from hypsim.textfiles import write_raw

SCENARIO = "scenario.toml"


@attrs.frozen
class Folder:
    """An output folder that this process has locked."""

    path: Path
    store: Store

    def write(self, name: str, content: bytes | str) -> None:
        """Write a file, which a run that overwrites the folder will remove."""
        with self.store.transaction():
            self.store.add_file(name)
        write_whole(self.path / name, content)


def write_whole(path: Path, content: bytes | str) -> None:
    """Write a file and its folders, so that no reader and no crash sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_raw(path, [content.encode() if isinstance(content, str) else content])


def network_file(label: Mapping[str, Any], replica: int, suffix: str) -> str:
    """Where a task's network is exported, within the folder."""
    cells = [f"{key}={plain(value)}" for key, value in sorted(label.items())]
    return f"networks/{file_name(','.join([*cells, f'replica={replica}']))}.{suffix}"


@contextmanager
def locked(path: Path, overwrite: bool = False, create: bool = True) -> Iterator[Folder]:
    """Open a folder that is new, empty or a run's, unless another process has it open."""
    with ExitStack() as stack:
        try:
            if not create:
                stack.enter_context(Store(path))
            path.mkdir(parents=True, exist_ok=True)
            names = {file.name for file in path.glob("[!.]*")}
            if names and store.NAME not in names and not overwrite:
                mend = "Choose another --out, or pass --overwrite to write among them."
                raise InputError(f"holds files that are not from a run. {mend}", file=path)
            stack.enter_context(FileLock(path / ".lock", blocking=False))
        except Timeout:
            mend = "Wait for it, or choose another --out."
            raise InputError(f"is in use by another run. {mend}", file=path) from None
        except OSError as error:
            raise InputError(f"cannot be an output folder ({error.strerror}).", file=path) from None
        for pattern in ("", "figures/", "networks/", "inputs/*/"):
            for left_by_a_kill in path.glob(f"{pattern}.*.partial"):
                left_by_a_kill.unlink()
        if overwrite:
            _clear(path)
        yield Folder(path, stack.enter_context(Store(path, create=True)))


def _clear(path: Path) -> None:
    """Remove what earlier runs wrote, and nothing else."""
    with suppress(HypsimError), Store(path) as old:
        for name in old.files():
            if (path / name).resolve().is_relative_to(path.resolve()):
                (path / name).unlink(missing_ok=True)
    for name in (store.NAME, f"{store.NAME}-journal"):
        (path / name).unlink(missing_ok=True)
