"""Offline alignment of a whole recording, and the log of a live run."""
