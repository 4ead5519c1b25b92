import pytest

from hypsim.errors import HypsimError, InputError
from hypsim.textfiles import read_text, write_bytes


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".XZ"])
def test_chunks_read_back(tmp_path, suffix):
    path = tmp_path / f"a.txt{suffix}"
    write_bytes(path, [b"one\r\n", "twö".encode()])
    assert read_text(path) == "one\ntwö"
    assert path.read_bytes().startswith(b"one") == (not suffix)


def test_a_cut_archive_is_refused(tmp_path):
    path = tmp_path / "a.gz"
    write_bytes(path, [b"1 2\n" * 100])
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"not a whole \.gz"):
        read_text(path)


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), HypsimError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, seen):
    def chunks():
        yield b"new"
        raise failure

    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(seen):
        write_bytes(path, chunks())
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_keeps_a_link_and_the_permissions(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(mode=0o600)
    link.symlink_to(private)
    write_bytes(link, [b"new"])
    assert private.read_text() == "new"
    assert private.stat().st_mode & 0o777 == 0o600
