"""The `follower` command, with one module for each subcommand."""
