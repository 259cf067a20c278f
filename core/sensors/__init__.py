"""Driving a character from four accelerometers.

After "Continuous Full-Body Motion Control of Virtual Human Using Sparse Wiimotes".

Signals
    reading/, placement    recordings in files, and which limb a name means
    recordings             checking, despiking and resampling
    mount_calibration      removing how each sensor was strapped on
    virtual                simulated sensors on a take

Recognising moves
    training               the entry point, with cross-validation
    graph_training         examples and a prior from a motion graph
    augmenting             many examples from few takes
    recognizer             the trained classifier
    storage, picture       its .wrec format, and its confusion matrix
    ensemble               the joint score of `fused_hmm`, `discriminant` and `forest`
    features               the vectors that the last two work on
    stream, pauses         cutting a continuous signal into moves

Playing them on a graph
    playing                choosing frames in time with the moves
    weighting              blending a state's variants
    reconstruction         a whole recording as one take
    following              a live performer, a pose at a time
"""
