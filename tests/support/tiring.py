"""The analyse and sag stages on a body's motion, with no rig."""

from winded.core.fatigue.solve.analysis import analyse
from winded.core.fatigue.solve.sagging import sag_of
from winded.core.progress import finish


def analysed_and_sagged(kinetics, settings):
    analysis = finish(analyse(kinetics, settings))
    return analysis, finish(sag_of(analysis, settings))[0]
