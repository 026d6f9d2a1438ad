"""The public data sets: what they consist of, fetching them, and parsing them."""
