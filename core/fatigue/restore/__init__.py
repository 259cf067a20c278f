"""The restore stage: put the sag on the take, and keep what the motion is for.

restoring   `restore`, the way in
pins        where pinned hands must be
wrists      the hands' goals: at their marks, together, and clear of body, floor and scene
clearance   gives back as much of the sag as the hands' reach, the floor and the scene need
arms        shrugs and elbow swivels that help the arms to those goals
gaze        keeps the eyes on the source's line, or on an object
easing      spreads a correction over time
"""
