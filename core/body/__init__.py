"""The rigid-body model that every feature shares, and its motion.

segments    the segments, their hierarchy, and the joints that tire
model       their lengths, masses and inertias
motion      their rotations over time
ranges      joint limits
angles      anatomical angles and moments, as a gait lab reports them
cuts        finding and removing the jumps of edited animation
holds       finding held poses, and keeping them still
"""
