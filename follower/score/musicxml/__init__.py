"""The reader of MusicXML."""
