"""What the learners share: the events, the state that they add up to, the journal and the run."""
