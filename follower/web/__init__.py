"""The page on the music stand, in a browser."""
