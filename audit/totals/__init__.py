"""From rows to one small table of sums. Rows stay inside the query engine."""
