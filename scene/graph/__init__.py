"""Motion graphs in a scene.

properties    the Motion Graph panel's values, which each armature keeps
library       the panel's list of clips, and whether the graph is still true to it
clips         what users call a clip, as a `ClipSource`, and what it holds now
handlers      the upkeep of the clips' paths, as the .blend is saved, moved and opened
record        the graph in the .blend
paths         curves as points on the ground
ground        where a character and its target stand
"""
