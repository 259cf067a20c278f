"""Operations on takes. `Take` itself is in `skeleton`, whose calibration and body fit need it.

root_motion   `RootMotion`: a take's place on the ground, and its heading
retargeting   plays a take on another figure, or mirrors it
limb_refit    aims limbs again where an uneven scale changes their lengths
recordings    converts clips on any skeletons to takes, and back
time_map      `TimeMap`: retiming, with pauses and laps; `Timeline`: the frames that are sampled
frame_map     `FrameMap`: the same moments in two results of one source
cycles        `Cycle`: recognises a loop, and how each lap travels and turns
transitions   inertialization across cuts, and blends
dtw           dynamic time warping
puppet        the demo character's skeleton
boxer         its shadow boxing
"""
