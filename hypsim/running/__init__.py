"""Running tasks: here, on local workers, or on any executor."""
