"""Network in, network out."""
