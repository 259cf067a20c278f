"""A stand-in for a VMC program, which replays any take over loopback, encoded by python-osc."""

import numpy as np
from sensor_senders import OscSender, bundle, message

TRUNK = {"pelvis": "Hips", "spine": "Spine", "chest": "Chest", "neck": "Neck", "head": "Head"}
ARM = {"clavicle": "Shoulder", "upper_arm": "UpperArm", "forearm": "LowerArm", "hand": "Hand"}
LEG = {"thigh": "UpperLeg", "shin": "LowerLeg", "foot": "Foot", "toe": "Toes"}
TO_UNITY = np.array([[-1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def unity_poses(take, *, own_axes=False, without=()):
    """The bones' names, and `(frames, bones, 7)` as VMC has them.

    No rotation is a T-pose, unless each bone has its `own_axes`. `without` are roles.
    """
    from scipy.spatial.transform import Rotation

    roles, found, random = take.figure.roles, {}, np.random.default_rng(0)

    def add(names, above, to_t=(0, 0, 0)):
        for role, name in names.items():
            if role not in roles or role in without:
                continue
            turn = Rotation.from_quat(take.world[:, roles[role]][:, [1, 2, 3, 0]])
            turn *= Rotation.from_rotvec((0, 0, 0) if role.startswith("clavicle") else to_t)
            turn *= Rotation.from_rotvec(own_axes * random.normal(size=3) * 2)
            world = TO_UNITY @ turn.as_matrix() @ TO_UNITY.T
            head = take.heads[:, roles[role]] @ TO_UNITY.T
            back = above[0].swapaxes(-1, -2)
            offset = (back @ (head - above[1])[..., None])[..., 0]
            found[name] = np.hstack([offset, Rotation.from_matrix(back @ world).as_quat()])
            above = world, head
        return above

    trunk = list(TRUNK.items())
    hips = add(dict(trunk[:1]), (np.eye(3), 0))
    chest = add(dict(trunk[1:3]), hips)
    add(dict(trunk[3:]), chest)
    for side, word, sign in (("L", "Left", 1), ("R", "Right", -1)):
        add({f"{r}.{side}": word + n for r, n in ARM.items()}, chest, (0, sign * np.pi / 2, 0))
        add({f"{r}.{side}": word + n for r, n in LEG.items()}, hips)
    return list(found), np.stack(list(found.values()), axis=1)


class VmcSender(OscSender):
    """A sender of poses over VMC.

    `style` is "bundle" (one for each pose, with the time) or "messages" (and no time).
    """

    def __init__(self, port, names, style="bundle"):
        super().__init__(port, style)
        self.names = names

    def send_sample(self, sample, seconds):
        messages = [message("/VMC/Ext/Root/Pos", "root", *[0.0] * 6, 1.0)]
        for name, values in zip(self.names, sample.tolist(), strict=True):
            messages.append(message("/VMC/Ext/Bone/Pos", name, *values))
        if self.style == "bundle":
            status = message("/VMC/Ext/OK", 1), message("/VMC/Ext/T", seconds % 4096.0)
            messages = [bundle(*messages, *status)]
        for each in messages:
            self.send(each)
