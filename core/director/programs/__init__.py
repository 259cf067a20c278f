"""Units that run as other programs, for `units.process`.

`program` starts one and exchanges lines with it. `messages` writes and reads what they say,
`answers` checks its types, and `stand_in` retargets postures to the program's skeleton and back.
"""
