"""Selection rates: who got the favourable decision, where no outcome is known."""
