"""When a run in a box may stop on its tolerance."""

from s2learn.campaign.parts import Chooser
from s2learn.learners.box.auto import BoundaryChooser, LocalFits

MARGIN = 2  # the estimate of the error is often out by this factor
# A region that has just been met is drawn small, with little doubt. Asks around it still gain more
# than this share of the tolerance.
NEGLIGIBLE = 0.002
MAX_CHANCE_OF_MISSING = 0.125  # a ball of the tolerance's own volume; a larger is far less likely
# A thin region is missed more often than a ball, so the balls that are sought have half the
# tolerance's volume, as long as that leaves them this large and so cheap to rule out.
CHEAP_VOLUME = 0.01


def may_stop(tolerance: float, error: float, fits: LocalFits, chooser: Chooser) -> bool:
    """It depends on the answers alone, so a run that has stopped does not start again.

    Once the boundary is good enough, it also turns the chooser to looking for islands.
    """
    traced = MARGIN * error <= tolerance
    if isinstance(chooser, BoundaryChooser):
        traced = traced and fits.boundary_gain() <= NEGLIGIBLE * tolerance
        chooser.set_negligible_gain(NEGLIGIBLE * tolerance if traced else 0)
    volume = min(max(tolerance / 2, CHEAP_VOLUME), tolerance)
    return traced and fits.core.chance_of_missing(volume) <= MAX_CHANCE_OF_MISSING
