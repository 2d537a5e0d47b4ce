"""Plumbing that any part may use: files, caches, compiled code, and all that depends on the platform."""
