"""How many answers a majority needs."""

import math


def votes_for(noise: float | None, inverse_risk: float) -> int:
    """The odd number of answers whose majority errs with chance 1 / `inverse_risk` at most.

    This is Hoeffding's bound, for answers that are each wrong with chance `noise`.
    """
    if not noise:
        return 1
    votes = math.ceil(math.log(inverse_risk) / (2 * (0.5 - noise) ** 2))
    return min(votes, 2**30) | 1
