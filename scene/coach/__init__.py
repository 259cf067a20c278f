"""The exercise coach in a scene.

properties    the panel's settings, and the script that an armature keeps
editor        reading and editing that script, as a `Script`
live          what the live session does with a skeleton
feedback      what there is to show at this moment, which is never saved
overlay       drawing that in the viewport
"""
