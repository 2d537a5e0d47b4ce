"""The connected browsers, and the messages that pass to and from them."""
