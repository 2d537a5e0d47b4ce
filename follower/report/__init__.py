"""One web page about a rehearsal."""
