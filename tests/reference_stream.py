"""The paper's samplers as printed, inverting A afresh at every step."""

import numpy as np


class Literal:
    def __init__(self, name, basis, mu=1.0, gamma=1.0, h=0.01, kappa=0.4):
        self.name, self.h, self.kappa, self.round = name, h, kappa, 0
        values = np.where(basis.values > 0, basis.values, basis.values[basis.values > 0].min())
        self.X, self.A, self.gain = basis.vectors, mu * np.diag(values), 1 + gamma
        if name in ("GPA", "OLLGC", "SSLGC"):
            self.X = np.column_stack([basis.vectors / np.sqrt(values), np.ones(len(self.X))])
            self.A, self.gain = mu * np.eye(len(values) + 1), 0 if name == "GPA" else 1
        self.b = np.zeros(len(self.A))

    def observe(self, node):
        """The score, and the chance of asking."""
        self.round += 1
        x = self.x = self.X[node]
        r = x @ np.linalg.inv(self.A) @ x
        ahead = self.A if self.name == "AGS" else self.A + self.gain * np.outer(x, x)
        self.p = x @ np.linalg.inv(ahead) @ self.b
        self.theta = abs(self.p) - r / (2 * (1 + self.gain * r))
        if self.name in ("AGS", "CGS"):
            return self.p, self.h / (self.h + max(0, self.theta))
        return self.p, float(self.name != "SSLGC" or r > self.round**-self.kappa)

    def tell(self, y):
        if y * self.p <= 0 or (self.name == "AGS" and self.theta <= 0):
            self.A = self.A + self.gain * np.outer(self.x, self.x)
            self.b = self.b + y * self.x


def uniforms(seed):
    """The core's random numbers: SplitMix64."""
    state = int(np.random.default_rng(seed).integers(2**63))
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield ((z ^ z >> 31) >> 11) / 2**53
