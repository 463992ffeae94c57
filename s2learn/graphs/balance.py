"""Leans chances towards the small classes, for a goal under which every class counts equally."""

import numpy as np

from s2learn._types import Floats

# Bayes' rule for the mean recall has a power of 1. With a few labels' chances, half of that gains
# about as much recall, and gives a small class far fewer of the large classes' members.
POWER = 0.5


def balanced(chances: Floats, sizes: Floats, power: float = POWER) -> Floats:
    """Rows that add up to 1. `sizes` has the expected number of members of each column's class."""
    weighted = chances / np.maximum(sizes, 1) ** power
    return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))
