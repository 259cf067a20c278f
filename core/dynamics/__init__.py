"""Torques from motion, and motion from weakened torques."""
