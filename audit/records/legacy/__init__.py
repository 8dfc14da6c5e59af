"""Formats and methods 1 and 2, which only loading and `audit verify` use. They never change."""
