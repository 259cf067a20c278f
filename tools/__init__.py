"""Building and benchmarking. Not shipped."""
