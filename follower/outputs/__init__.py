"""One small module for each place that events go."""
