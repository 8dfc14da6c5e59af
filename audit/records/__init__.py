"""A report as evidence: its stored formats, its id, and checking and signing it."""
