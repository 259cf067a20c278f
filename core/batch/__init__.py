"""Baking a library.

`plan` lists what to make, `stamps` tell what is made already, and `workers` share out the rest.
`lifeline` ends them with their parent.
"""
