"""A run: audio and commands in, events out to every output."""
