"""Live input over UDP. Nothing here opens a port until it is asked to.

udp              a port that is polled, and never blocks
osc, dsu         wire formats
clock            from a sender's timestamps to evenly spaced samples
readings         from packets to accelerations
accelerometers   the receiver of four sensors, and which device is on which limb
vmc              the receiver of a skeleton's poses
performer        from those poses to takes
"""
