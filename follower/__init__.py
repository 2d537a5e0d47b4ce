"""A real-time score follower and page turner."""
