"""Takes from files and from clips, without Blender: upright and in metres, but not levelled."""

from winded.core.formats.takes import read_recording
from winded.core.motion.recordings import RATE, Recording, pooled_takes


def read_takes(paths, rate=RATE):
    return pooled_takes([read_recording(path, rate) for path in paths])


def takes_of(clips, names):
    return pooled_takes([Recording.of_clip(*named) for named in zip(clips, names, strict=True)])
