"""Changes to single answers, each made in one step so that a crash cannot lose half of it."""

from collections.abc import Collection, Sequence

from s2learn._labels import Label
from s2learn.campaign.campaign import Campaign
from s2learn.campaign.events import Event, Noted, Withdrawn


def undo(campaign: Campaign, asks: Collection[int]) -> range:
    """Withdraw the answers to these asks, and ask their items again. Returns the new asks."""
    state = campaign.state
    answers = [answer for answer in state.ids.tolist() if state.told_asks[answer - 1] in asks]
    predicted = [state.predicted.get(state.told_asks[answer - 1]) for answer in answers]
    items = state.told_items[[answer - 1 for answer in answers]]
    return campaign.ask_aside(items, predicted, Withdrawn(answers))


def correct(campaign: Campaign, answers: Sequence[int], labels: Sequence[Label | None]) -> None:
    """Give these answers other labels. Their asks and notes go to the answers that replace them."""
    state = campaign.state
    pairs = zip(answers, labels, strict=True)
    changes = {answer: label for answer, label in pairs if label != state.told_labels[answer - 1]}
    if not changes:
        return
    items, labels = state.told_items[[answer - 1 for answer in changes]], list(changes.values())
    campaign.method.check(items, labels, state, list(changes))
    asks = [state.told_asks[answer - 1] for answer in changes]
    events: list[Event] = [Withdrawn(list(changes)), *campaign.answers(items, labels, asks)]
    renumbered = enumerate(changes, state.told_count + 1)
    if notes := {new: state.notes[old] for new, old in renumbered if old in state.notes}:
        events.append(Noted(list(notes), list(notes.values())))
    campaign.commit(*events)
