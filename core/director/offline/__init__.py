"""The offline solver: least squares over a take, from the real-time solver's postures.

`solving` is the way in. `linkage` has the unknowns and their jacobians, and `least_squares` the
banded Gauss-Newton step. The cost terms are in `style`, `holds`, `clearance` and `comfort`.
"""
