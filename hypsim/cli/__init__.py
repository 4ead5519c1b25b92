"""The launcher: parsing and printing only."""
