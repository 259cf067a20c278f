"""Skeletons: what a rig is, and how it maps onto the forms that are alike for all rigs.

A rig as it is:
    skeleton       `Skeleton` and `Poses`: bones at rest, and their world transforms over time
    clip           `Clip`: a skeleton with its animation, as a motion file holds them
    channels       a pose bone's rotation channels, in each of Blender's modes

A rig as a humanoid:
    roles          the roles that bones can play
    mapping        detects which bone plays which role
    humanoid       `Humanoid`: a skeleton with a checked bone map
    stance         its stature, unit, up axis and true left
    links          the bones that are posed in their own right
    controls       the FK and IK controls that drive those bones
    followers      the bones outside the body that mirror a hand or a foot
    mirroring      the rest pose of bones that a negative scale mirrors
    evening        takes a scale of the whole rig out of its poses, and puts it back

The forms that are alike for all rigs:
    figure, take   `Figure` and `Take`: a normalised skeleton, and its animation
    calibration    builds a rig's figure, and converts between poses and takes
    dimensions     a figure's soles and arm spread
    body_fit       `BodyFit`: the adapter from takes to the dynamics' `Body` and `Motion`
    collision      the body's collision proxy

For display:
    mannequin      a skin for any humanoid
    ghost          a mannequin that plays without a scene
"""
