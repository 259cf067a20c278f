"""Reading rigs into arrays.

stage          `Stage`: plays an armature in a scratch scene, out of sight
samples        `Sample`: matrices and channel values, by evaluation or from the F-curves
constraints    what parents and constraints read, and the one walk along that
ik_chains      the bones that IK constraints turn, and the chains that are in a cycle
upstream       the bones that others read, through parents, constraints and drivers
pruning        a copy of a rig that computes only those, to sample it faster
mirrors        reads a mirrored control rig as the image of the unmirrored one
signature      how a rig is built, to tell when it has been edited
shots          reads a bake's `Shot`: poses, keyed settings and the objects round it
surroundings   sorts objects: those round a character, those that it carries, those that move
shapes         the triangles of whatever is drawn
figures        reads armatures as figures, and any clip as a take
recoveries     reads the action that a user gives as a recovery
postures       reads the action that a user gives as the posture
single_poses   reads one pose as a take
"""
