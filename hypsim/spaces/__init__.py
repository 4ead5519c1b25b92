"""What the geometry is."""
