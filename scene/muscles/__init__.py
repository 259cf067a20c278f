"""Muscle lines in a Blender scene.

Stored in the .blend:
    properties    the rig's property group
    record        its muscle set, as JSON
    bones         finds the set's bones again after they are renamed or moved
    analysis      effort and fatigue through a clip
Objects:
    empties       cylinders and point handles, as empties on bones
    tubes         the curves that renders show
    objects       creates, updates and removes all of these for a rig
Evaluation:
    state         the muscle set as the empties have changed it
    poses         the rig's poses, in the space that its set was fitted in
    shaping       the lines' flesh in the panel's style, bound to the skin
    drawing       one pose's lines and their colours
    live          the handlers that keep the curves and handles up to date
    overlay       the viewport's lines, cylinders and legend
Baked, to play with Winded absent:
    bake_options                 the panel's choices
    baked_lines, baked_colours   the lines as skinned meshes, and their scrolling texture
    baked_readouts               keyed properties, for drivers
    baked_skin, baked_heat       the skin's bulges, and its heat map

Every result is cached by `scene.memo`, under a key made of its inputs.
"""
