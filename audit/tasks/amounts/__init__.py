"""Estimates of an amount: a price, a cost or a duration."""
