"""Samplers that watch nodes arrive, and decide which labels to pay for."""
