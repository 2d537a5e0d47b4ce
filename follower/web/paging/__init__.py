"""Which pages are on a screen, and when they turn."""
