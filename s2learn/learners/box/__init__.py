"""The learner that chooses points in a box of parameters."""
