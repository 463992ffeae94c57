"""What the learners share: answers and pending asks, the verbs, and the run loop."""
