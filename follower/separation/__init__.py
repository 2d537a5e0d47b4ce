"""Takes one part out of a recording, guided by the aligned score."""
