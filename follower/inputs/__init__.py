"""Where a performance comes from: the microphone and recordings."""
