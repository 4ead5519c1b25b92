"""Where nodes sit, and with which labels."""
