"""Baking a library: what to make, what is already made, and who makes it."""
