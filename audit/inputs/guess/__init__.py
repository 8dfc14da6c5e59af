"""What `audit init` and the defaults infer from a file."""
