"""Users' rows and columns, as numbers that a model can learn from."""
