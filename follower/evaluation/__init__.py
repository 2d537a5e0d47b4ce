"""How near a run came to the truth."""
