"""`audit impact --amount`: the mean price, rate or other amount that each group was given."""
