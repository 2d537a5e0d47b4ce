"""The parts of make_ensemble_cases.py: arranging a piece, writing its score and playing it."""
