"""A check of the predictions that trusts no model."""

from dataclasses import dataclass

from scipy.special import betaincinv

from s2learn.campaign.state import State

TAIL = 0.025  # on each side of the interval


@dataclass(frozen=True)
class Audit:
    """How the predictions fared at uniformly random asks.

    Attributes
    ----------
    answers
        How many of those asks have been given a class.
    wrong
        How many of those differ from what was predicted when they were asked.
    pending
        The ids of the audit's asks that still await an answer.
    """

    answers: int
    wrong: int
    pending: tuple[int, ...] = ()

    @property
    def interval(self) -> tuple[float, float]:
        """The exact (Clopper–Pearson) 95% interval for the share that is wrong."""
        right = self.answers - self.wrong
        low = betaincinv(self.wrong, right + 1, TAIL) if self.wrong else 0
        high = betaincinv(self.wrong + 1, right, 1 - TAIL) if right else 1
        return float(low), float(high)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.wrong:,} wrong of {self.answers:,} (95% interval: {low:.1%} to {high:.1%})"


def audit_of(state: State) -> Audit:
    wrong = [
        label != state.predicted[ask]
        for answer, (ask, label) in enumerate(
            zip(state.told_asks, state.classes.classes_of(state.told_labels), strict=False), 1
        )
        if ask in state.predicted and label is not None and answer not in state.withdrawn
    ]
    return Audit(len(wrong), sum(wrong), tuple(filter(state.predicted.__contains__, state.pending)))
