"""Torques from motion, and motion from weakened torques.

`inverse` gives the torques of a free body, and `loads` those of what it carries. `forward` solves
the `law` of a tired body, whose springs and stops are its `impedance`. `ground` adds the floor's
support: whether the legs bear the body at all (`weight_support`), and
how the feet share the force (`pressure`).
"""
