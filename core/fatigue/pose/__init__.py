"""The effects of fatigue on a pose, which the bake and the director share.

sag                `Sag`: a tired body's offsets from its source
effects            puts the upper body's effects together; add a new one here
secondary_motion   slump, breath and tremor
load_posture       the posture under a carried load
legs               knees that give, feet that drag, and balance
"""
