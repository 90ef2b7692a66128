"""Site, case and study files, in TOML."""
