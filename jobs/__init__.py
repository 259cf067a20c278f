"""One generator for each feature: it yields progress, and changes the scene last."""
