"""From any skeleton to the body, and back.

Knowing a rig:
    skeleton, clip, channels    bones and poses; a whole animated skeleton; Blender's rotations
    humanoid, roles, stance     a skeleton with its bone map; its size, its up and its left
    mapping                     detects that map: `anatomy`, `by_name` with `words`, `by_shape`

Changing its motion, as fatigue does:
    performance, fitting, soles    its poses as the body's motion
    displacement, links            a rigid move for each bone that the body turns
    arms, clearance                hands at their goals, and out of the body and the floor
    influence                      the controls that make those moves

Replacing its motion, as graphs, the director and the coach do:
    figure, take, travel           a form that is alike for all rigs, its motion, and its way
    calibration, outline, bulk     a rig's figure
    recordings                     takes from clips, and back
    retargeting                    a take on another figure
    planting, stepping, legs       foot locking

Stand-ins:
    mannequin, ghost    a skin for any humanoid, and one that plays without a scene
    puppet, boxer       a skeleton of usual proportions, and a clip of it
"""
