"""The maths, with no Blender in it.

Metres, seconds and radians; Z is up; quaternions are `wxyz`; arrays are `(frames, joints, ...)`.
"""
