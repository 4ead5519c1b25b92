"""The scenarios that come with hypsim."""

from pathlib import Path

from hypsim.errors import InputError, suggest

_PACKAGE = Path(__file__).parents[1]


def bundled() -> dict[str, Path]:
    """By name. They are inside the package in a wheel, and beside it in a checkout."""
    folder = next(filter(Path.is_dir, [_PACKAGE / "scenarios"]), _PACKAGE.parent / "scenarios")
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def copy_bundled(name: str, folder: Path) -> list[Path]:
    """Copy a scenario, with the bundled files that it names. No file is overwritten."""
    known, name = bundled(), name.removesuffix(".toml")
    if name not in known:
        raise InputError(f"there is no bundled scenario {name!r}. {suggest(name, known)}")
    source, text = known[name], known[name].read_text(encoding="utf-8")
    beside = [path.relative_to(source.parent) for path in source.parent.rglob("*.*")]
    names = [Path(source.name), *(path for path in beside if f'"{path.as_posix()}"' in text)]
    contents = {folder / path: (source.parent / path).read_bytes() for path in names}
    for target, content in contents.items():
        if target.exists() and target.read_bytes() != content:
            raise InputError("exists already. Move it away, or use another folder.", file=target)
    for target, content in contents.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return list(contents)
