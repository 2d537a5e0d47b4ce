"""Sound in, 20 ms semitone frames out."""
