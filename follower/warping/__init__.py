"""Dynamic time warping of any two sequences."""
