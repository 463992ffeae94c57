"""Graphs and what is computed from them. Nothing here knows a learner."""
