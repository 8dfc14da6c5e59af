"""Yes-or-no outcomes: a model's decisions, priced against what really happened."""
