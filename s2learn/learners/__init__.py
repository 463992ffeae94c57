"""The public learners, each with its space, models and choosers."""
