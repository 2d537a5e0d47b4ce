"""Observation models: how well a frame fits each segment of the score."""
