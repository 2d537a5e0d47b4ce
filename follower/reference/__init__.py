"""What each place in the score should sound like."""
