"""The maths, with no Blender in it.

Metres, seconds and radians; Z is up; quaternions are `wxyz`; arrays are `(frames, joints, ...)`.

The modules here serve every package, and import none:

    arrays, rotation, kinematics, ik    vectors, quaternions, trees of joints, two-bone limbs
    signals, blending, alignment        filters and resampling, joins, time warping
    contacts                            planted feet, and the floor
    errors, limits, files               what users are told, how much is taken on, safe file access
    libraries                           loading SciPy, onnxruntime and ezc3d
    ledger                              the files that a command has read and written
    progress, version                   work that can be cancelled; Winded's version

Each package may import those before it: plot, body, skeleton, contact, motion, dynamics, markers,
formats, fatigue, muscles, batch, graph, director, sensors, live, coach, demo.
"""
