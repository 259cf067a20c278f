"""Units that run as other programs, for `units.process`.

`program` starts one and exchanges lines with it, through `pipes`. `messages` writes and reads what
they say, by way of `answers`, and `stand_in` carries postures to the program's own skeleton and
back.
"""
