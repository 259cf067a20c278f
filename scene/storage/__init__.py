"""To map."""
