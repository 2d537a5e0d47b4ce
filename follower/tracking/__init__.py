"""Frames in, a place in the score out."""
