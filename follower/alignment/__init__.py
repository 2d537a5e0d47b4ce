"""Alignment with hindsight, and what is made from it."""
