"""Boundaries from real models, each scaled to the unit cube.

The default method's constants were chosen on the standard shapes and TUNING. HELD_OUT played no
part in that.
"""

import numpy as np

from s2learn.experiments import Boundary


def scaled(points, *bounds):
    low, high = np.transpose(bounds)
    return (low + points * (high - low)).T


def water(points):
    """Ice, liquid or vapour by temperature and log pressure, from Clausius and Clapeyron."""
    kelvin, log_pascal = scaled(points, (200, 450), (0, 7))
    inverse = 1 / kelvin - 1 / 273.16
    vapour = log_pascal < np.log10(611.7) - np.where(kelvin < 273.16, 6140, 5200) * inverse / 2.303
    return np.where(vapour, 2, kelvin > 273.16 - 2e-6 * 10**log_pascal)


def half_trace(a, q):
    """Of one period of Mathieu's equation. Solutions are stable where it is between −1 and 1."""
    y, speed, step = np.ones_like(a), np.zeros_like(a), np.pi / 48
    for k in range(48):
        y = y + step / 2 * speed
        speed = speed - step * (a - 2 * q * np.cos(2 * step * (k + 0.5))) * y
        y = y + step / 2 * speed
    return y


def mathieu(points):
    """Whether a parametrically driven oscillator is stable: thin tongues that reach the axis."""
    return abs(half_trace(*scaled(points, (-2, 10), (0, 5)))) < 1


def himmelblau(points):
    """Four separate basins of a low objective."""
    x, y = scaled(points, (-5, 5), (-5, 5))
    return (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2 < 20


def runge_kutta(points):
    """The region of absolute stability of the classical fourth-order method."""
    x, y = scaled(points, (-4, 1.5), (-4, 4))
    z = x + 1j * y
    return abs(1 + z + z**2 / 2 + z**3 / 6 + z**4 / 24) < 1


def pid_control(points):
    """Routh and Hurwitz's test of a PID loop round 1/(s+1)³."""
    p, i, d = scaled(points, (0, 12), (0, 8), (0, 4))
    return 3 * (3 + d) * (1 + p) - (1 + p) ** 2 > 9 * i


def borehole_flow(points):
    """In m³ a year. Three of its eight inputs matter."""
    bore, reach, upper, high, lower, low, length, conductivity = scaled(
        points,
        *[(0.05, 0.15), (100, 5e4), (63070, 115600), (990, 1110)],
        *[(63.1, 116), (700, 820), (1120, 1680), (9855, 12045)],
    )
    log_ratio = np.log(reach / bore)
    resistance = 1 + 2 * length * upper / (log_ratio * bore**2 * conductivity) + upper / lower
    return 2 * np.pi * upper * (high - low) / (log_ratio * resistance)


def borehole(points):
    return borehole_flow(points) > 80


def fixed_point(points):
    """Saddle, node or spiral, stable or not: five classes by trace and determinant."""
    trace, determinant = scaled(points, (-3, 2.5), (-1, 2))
    return np.where(determinant < 0, 0, 1 + (trace > 0) + 2 * (trace**2 < 4 * determinant))


def epidemic(points):
    """Whether an SIR outbreak dies out, stays within hospital capacity or overwhelms it."""
    contact, recovery, vaccinated, efficacy = scaled(
        points, (0.1, 0.9), (0.1, 0.4), (0, 1), (0.3, 1)
    )
    susceptible = 1 - vaccinated * efficacy
    r = np.maximum(contact / recovery * susceptible, 1)
    return (r > 1).astype(int) + (susceptible * (1 - (1 + np.log(r)) / r) > 0.1)


def newton(points):
    """Which cube root of 1 Newton's method reaches: three classes with a fractal border."""
    x, y = scaled(points, (-1.3, 1.7), (-1.4, 1.6))
    z = x + 1j * y
    for _ in range(25):
        z = (2 * z**3 + 1) / (3 * z**2)
    return np.round(np.angle(z) * 1.5 / np.pi).astype(int) % 3


def robot_arm(points):
    """Whether a two-link arm touches a round obstacle: a thin, bent region."""
    shoulder, elbow = scaled(points, (-np.pi / 2, np.pi), (-np.pi, np.pi))
    joint, forearm = np.exp(1j * shoulder), np.exp(1j * (shoulder + elbow))
    obstacle = (1.1 + 0.9j - joint) / forearm
    return abs(obstacle - obstacle.real.clip(0, 1)) < 0.3


def lorenz(points):
    """Rest, steady convection or no stable state, in the Lorenz system."""
    sigma, rho, beta = scaled(points, (2, 20), (-5, 50), (0.5, 4))
    return (rho > 1).astype(int) + (rho * (sigma - beta - 1) > sigma * (sigma + beta + 3))


def cantilever(points):
    """Whether a beam meets both its stress and deflection limits, in five dimensions."""
    width, depth, across, down, modulus = scaled(
        points, (1.5, 4), (2, 4.5), (300, 700), (700, 1300), (2.4e7, 3.4e7)
    )
    stress = 600 * (down / depth + across / width) / (width * depth)
    deflection = 4e6 / (modulus * width * depth) * np.hypot(down / depth**2, across / width**2)
    return (stress < 40_000) & (deflection < 2.25)


def wing_weight(points):
    """Whether a light aircraft's wing is under 260 lb, in ten dimensions."""
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = scaled(
        points,
        *[(150, 200), (220, 300), (6, 10), (-0.175, 0.175), (16, 45)],
        *[(0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08)],
    )
    shape = (aspect / np.cos(sweep) ** 2) ** 0.6 * (100 * thickness / np.cos(sweep)) ** -0.3
    rest = area**0.758 * fuel**0.0035 * pressure**0.006 * taper**0.04 * (load * gross) ** 0.49
    return 0.036 * shape * rest + area * paint < 260


def band_gaps(points):
    """The allowed energies of the Kronig–Penney crystal: several intervals on a line."""
    [k] = scaled(points, (0.1, 16))
    return abs(np.cos(k) + 5 * np.sin(k) / k) < 1


TUNING = {
    "water": Boundary(2, water),
    "mathieu": Boundary(2, mathieu),
    "himmelblau": Boundary(2, himmelblau),
    "fixed_point": Boundary(2, fixed_point),
    "pid_control": Boundary(3, pid_control),
    "epidemic": Boundary(4, epidemic),
    "borehole": Boundary(8, borehole),
}
HELD_OUT = {
    "band_gaps": Boundary(1, band_gaps),
    "runge_kutta": Boundary(2, runge_kutta),
    "newton": Boundary(2, newton),
    "robot_arm": Boundary(2, robot_arm),
    "lorenz": Boundary(3, lorenz),
    "cantilever": Boundary(5, cantilever),
    "wing_weight": Boundary(10, wing_weight),
}
