"""Torques from motion, and motion from weakened torques.

inverse          inverse dynamics: the torques of a free body
loads            the torques of what it carries
ground           `Support`: ground reaction forces, and the legs' torques under them
weight_support   whether the legs bear the body at all
pressure         splits the ground's force between the feet
law              the equation of a tired body that tries to follow its source
impedance        that law's springs and dampers, and how they brace under load
stops            what bounds it: the joints' ranges, and a spring that hardens
forward          forward dynamics: solves the law over a clip
"""
