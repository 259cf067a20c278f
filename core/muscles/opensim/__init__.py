"""Load the muscles of an OpenSim model onto a rig.

    model = reading.read_model(path)                                # needs no rig
    muscles, warnings = finish(fitting.fit_model(model, binding))

Reading the file, in OpenSim's own axes (X forward, Y up, Z right):
    document       parses the XML within limits, and reads its values
    functions      the splines and other functions of a coordinate
    linkage        bodies, joints and coordinates, and their forward kinematics
    reading        paths and wrap objects
Fitting it to a rig:
    anatomy        tells which part of a person each body is
    proportions    measures the model's parts
    scaling        stands the model as the rig stands, and carries places over to the rig
    sliding        turns moving and conditional points into slides
    obstacles      finds the span and the side of each wrap, and stands points in for other shapes
    naming         gives lines their names, groups and regions
    fitting        puts those together
"""
