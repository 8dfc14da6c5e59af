"""What every task shares when cases have dates, or there is an earlier report."""
