"""The display of fatigue in a scene: the live preview, coloured joints and readouts.

properties   the panel's switches
previews     the live preview's results, which are never saved
watching     change detection, which tells when a preview is out of date
slicing      time-sliced sampling
histories    each joint's load and fatigue, as stored with a result
cycle_speed  the speed of a baked cycle
readouts     fatigue as keyed custom properties
marks        the pins, supports, strikes and rests that are on show, as stored with a result
joints       where a posed rig's joints are
overlay      the drawing of the ghost and the joints
mark_overlay the drawing of the marks, on the body and on the timeline
"""
