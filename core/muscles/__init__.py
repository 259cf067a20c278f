"""Muscle lines: an atlas, its fit to a rig, and what can be measured along the lines.

    muscles = atlas.fit_atlas(humanoid, poses, physique, skin)      # once; a `model.MuscleSet`
    tracer = tracing.Tracer(muscles)                                # again after every edit
    paths = tracer.paths(poses, placements)                         # `poses` hold `tracer.bones`
    paths.points[frame, tracer.starts[i] : tracer.starts[i + 1]]    # the polyline of line i
    lengths = tracer.lengths(poses, placements)                     # (frames, lines)

    elongation.Elongation.of(tracer, "standing")(lengths)           # see `elongation.REFERENCES`
    solver = moments.MomentArmSolver(tracer)
    solver.moment_arms(poses, placements)                           # (frames, `solver.columns`)
    efforts = finish(effort.solve(solver, poses, rate, physique))   # one frame: gravity alone
    effort.fatigue(muscles, efforts, rate)

Data:
    model, edits, storage    a muscle set, changes to it, and its JSON
Fitting to a rig:
    atlas                    reads `atlas.txt`, and adapts it to the rig's range of motion
    binding, skin            scale the atlas's parts to the rig's bones, and to its meshes
    parts                    converts between the atlas's coordinates and the rig's
    postures                 poses a fitted rig by anatomical angles
    opensim                  reads OpenSim models, and fits them in place of the atlas
Following the lines through poses:
    frames                   each part's transform, with the sliding scapula and kneecap
    wrapping                 the shortest path over cylinders
    tracing                  the lines' paths and lengths
    shape                    what is drawn for them: flesh within the skin, live or baked
    bulges                   how the skin swells over the large ones
Measuring:
    elongation, moments      stretch, and moment arms
    effort                   effort by static optimization, and fatigue

The "stance" is the reference pose of the fit: upright, with the arms hanging. A "stop" is one entry
of a muscle's path: a point, or a wrap round a cylinder.

Poses may be in any one space that keeps the size the rig had when it was fitted, such as the
armature's own. Every length is in that space's units; `MuscleSet.binding.metres` converts them.

A point or a cylinder is given in the coordinates of one bone. One that also names a `part` follows
that part, which can slide over its bone as a scapula or a kneecap does: `Tracer.locate` and
`Tracer.pin` convert between such a point and where it shows in a pose.
"""
