"""The follower as a plain object: a score and a performance in, positions out."""
