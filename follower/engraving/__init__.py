"""MusicXML in, engraved pages out."""
