"""The learner for tables."""
