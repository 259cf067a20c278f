"""Units that run as other programs, for `units.process`.

`program` starts one and exchanges lines with it. `answers` checks the types in what it writes, and
`messages` translates to and from its own world and skeleton.
"""
