"""Opening, filtering and joining tables, and guessing what their columns are."""
