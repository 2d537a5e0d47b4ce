"""Samples in, 20 ms semitone frames out."""
