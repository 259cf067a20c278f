"""The maths, with no Blender in it.

Metres, seconds and radians; Z is up; quaternions are `wxyz`; arrays are `(frames, joints, ...)`.

The modules here serve every package, and import none:

    arrays, rotation, euler             vectors, quaternions, Euler angles
    kinematics                          forward kinematics
    signals                             filters, resampling, easing and keyframe reduction
    errors, limits, files               errors for users, limits on input size, safe file access
    libraries                           loading SciPy, onnxruntime and ezc3d
    ledger                              the files that a command has read and written
    progress, version                   work that can be cancelled; Winded's version

Each package may import those before it: plot, body, skeleton, contact, motion, dynamics, markers,
formats, fatigue, muscles, batch, graph, director, sensors, live, coach, demo.
"""
