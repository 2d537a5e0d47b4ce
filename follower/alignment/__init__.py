"""Offline alignment of a whole recording, and the takes of a live run."""
