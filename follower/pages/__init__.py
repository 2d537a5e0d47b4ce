"""Positions in, pages and cues out."""
