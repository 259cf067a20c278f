"""Writing arrays to actions, through a rig's controls.

controls     finds the bones to key so that the body moves
posing       `Poser`: solves those controls' channel values for given poses
key_writer   writes changed values as keyframes, into an action or a layer
laps         repeats a cycle's curves, lap after lap
retiming     makes an action's curves and markers follow a time map
results      names a finished bake, and switches between it and its source
takes        keys any take as a new action
"""
