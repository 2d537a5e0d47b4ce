"""The written music: one model, and readers for MusicXML and MIDI."""
