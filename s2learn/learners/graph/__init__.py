"""The learner that chooses among the nodes of a graph."""
