"""Optical music recognition: printed pages in, a score and its layout out. See docs/pages.md.

`reader.read_pages` reads, `matching.match_bars` lays another score over the reading, `drawing` shows it.
Nothing is imported here, so that `layout` and `sources` can be used without loading the network.
"""
