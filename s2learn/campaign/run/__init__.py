"""The loop of `run`: ask, call the oracle, tell, and stop without losing an answer."""
