"""For plugin authors: check a component against its contract."""

from hypsim.testing.contracts import check_component

__all__ = ["check_component"]
