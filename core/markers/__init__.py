"""From optical markers to an animated skeleton."""
