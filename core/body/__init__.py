"""The one body that every feature shares, and its motion."""
