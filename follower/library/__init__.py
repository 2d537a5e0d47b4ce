"""The library of `follower serve`: pieces, set lists, what is kept for each, and its pages in the browser."""
