"""Reading text files as people save them, and writing files whole or not at all."""

from hypsim.textfiles.disk import read_bytes, read_raw, read_text, write_bytes, write_raw
from hypsim.textfiles.numbers import read_numbers

__all__ = ["read_bytes", "read_numbers", "read_raw", "read_text", "write_bytes", "write_raw"]
