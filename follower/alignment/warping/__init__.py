"""The parts of `dtw`: step patterns, metrics and the search."""
