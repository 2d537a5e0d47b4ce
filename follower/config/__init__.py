"""Settings, from the command line and from a TOML file."""
