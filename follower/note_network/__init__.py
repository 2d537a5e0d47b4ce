"""The network that turns frames into activations: which notes begin, and which are held."""
