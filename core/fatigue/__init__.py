"""How joints tire, and the chain that turns a fresh motion into a tired one.

settings, presets, props, values    what users ask for, checked
staging, conditions                 that, as arrays over frames
kinetics                               what a motion asks of a body, whatever the dials
chain                               the way in: from a kinetics to an `Outcome` and its sag
strength, compartments              effort, and the fatigue that it leads to
networks, features, runtime         the ONNX networks, what they are shown, whether they can load
legs, manner, burden                what weaker torques alone do not give
cycles, loops, boundaries, pacing   loops, poses that clips share, slowing and rests
hands                               from a sag to a rig's displacement, by way of
wrists, anchors, grips, easing      where the hands must go
history, endurance, analysis        curves, times to exhaustion, a gait lab's columns
"""
