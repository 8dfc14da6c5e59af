"""Flags, `audit.toml` and keywords become one checked value."""
