"""What the viewer knows of a run, and what each stand has chosen to see of it."""
