"""Ranges and statistical tests. Nothing here reads a row or reaches a verdict."""
