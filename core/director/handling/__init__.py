"""The planning that the units which use the hands have in common.

`grips` and `placing` list where the hands could go. `reach_poses` picks one of those goals, with a
posture from `bends` that gets there, and `sweeps` plans the path. `reaches` joins those steps up.
`legs` has the heels, the knees and the balance, and `clashes` measures the body against itself.
`carrying` is how the hands hold things in between, and `laden_hands` how far those sink when they
tire. `hand` is the geometry of palm and fingers.
"""
