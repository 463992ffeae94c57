"""What to expect of a component that has no label."""

import numpy as np

from s2learn._types import Floats, Ints


class Guesses:
    """Each component with labels votes for their classes, most strongly for those of like size.

    `reached` says which components have a label.
    """

    def __init__(self, sizes: Ints, told_components: Ints, codes: Ints, class_count: int) -> None:
        counts = np.bincount(told_components, minlength=len(sizes))
        self.reached = counts > 0
        kinds, self._kinds = np.unique(sizes, return_inverse=True)
        votes = np.zeros((len(kinds), class_count))
        np.add.at(votes, (self._kinds[told_components], codes), 1 / counts[told_components])
        likeness = np.minimum.outer(kinds, kinds) / np.maximum.outer(kinds, kinds)
        votes = likeness @ votes
        # One more vote goes half to the labels' shares, and half to any class, seen or not.
        shares = np.bincount(codes, minlength=class_count) / max(len(codes), 1)
        prior = (shares + 1 / (class_count + 1)) / 2
        self._chances = (votes + prior) / (votes.sum(axis=1, keepdims=True) + 1)

    def chances(self, components: Ints) -> Floats:
        """A column a class. What a row lacks of 1 is the chance of a class not yet seen."""
        return np.asarray(self._chances[self._kinds[components]])
