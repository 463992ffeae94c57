"""Users' files as DataFrames and matrices, and back. Nothing here knows a learner."""
