"""Fitting an animated skeleton to points on a body, which `formats` reads from files.

landmarks        anatomical landmarks, and the marker labels that name them
gaps             gap filling
cloud            one person's landmarks over time
space            detecting a recording's unit, up axis and handedness
trunk, limbs     placing each bone from its landmarks
fitting          building a clip of constant bone lengths from those placements
segments         fitting a skeleton to the segment poses of markerless capture
kinect_joints    filtering and levelling the joints that a Kinect reports
kinect           fitting a skeleton to those joints
"""
