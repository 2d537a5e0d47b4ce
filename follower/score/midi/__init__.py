"""The reader of MIDI files."""
