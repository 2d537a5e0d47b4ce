"""Commands from people: over OSC, and by keys in the terminal."""
