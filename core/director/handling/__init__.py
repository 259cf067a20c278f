"""The planning that the units which use the hands have in common.

`grips` and `placing` list where the hands could go. `reach_poses` picks one of those goals, with a
posture that gets there, and `sweeps` plans the path. `carrying` is how the hands hold things in
between, and `hand` is the geometry of the palm and the fingers.
"""
