"""The restore stage: put the sag on the take, and keep what the hands were doing.

hands    `restore`, the way in
pins     where pinned hands must be
wrists   the hands' goals: at their pins, together, and clear of the body and the floor
arms     shrugs and elbow swivels that help the arms to those goals
easing   spreads a correction over time
"""
