"""Oracles that return a number, each on the unit cube with the class `value > 0`.

The constants of the value fits were chosen on TUNING and MORE_TUNING. HELD_OUT played no part.
"""

import numpy as np
from models import borehole_flow, half_trace, scaled
from scipy.special import wrightomega

HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def bumps(points, weights, widths):
    return np.exp(-np.sum(widths * (points[:, None] - HARTMANN_CENTRES) ** 2, axis=2)) @ weights


def branin(points):
    x, y = scaled(points, (-5, 10), (0, 15))
    bowl = (y - 5.1 / (4 * np.pi**2) * x**2 + 5 / np.pi * x - 6) ** 2
    return bowl + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x) + 10 - 20


def goldstein(points):
    x, y = scaled(points, (-2, 2), (-2, 2))
    first = 1 + (x + y + 1) ** 2 * (19 - 14 * x + 3 * x**2 - 14 * y + 6 * x * y + 3 * y**2)
    second = 18 - 32 * x + 12 * x**2 + 48 * y - 36 * x * y + 27 * y**2
    return first * (30 + (2 * x - 3 * y) ** 2 * second) - 1000


def kinks(points):
    x, y = points.T
    band = 0.12 - abs(y - 0.45 - 0.35 * np.sin(5 * x)) - 0.1 * x
    return np.maximum(0.3 - np.hypot(x - 0.35, y - 0.4), band)


def onset(points):
    x, y = points.T
    return np.sqrt(np.maximum(y - 0.3 - 0.4 * x**2 - 0.08 * np.sin(9 * x), 0)) - 0.01


def cliff(points):
    x, y = points.T
    return np.where(np.hypot(x - 0.5, 1.3 * (y - 0.45)) < 0.33, 5 + 3 * np.sin(7 * x), -2 - y)


def ishigami(points):
    a, b, c = scaled(points, *[(-np.pi, np.pi)] * 3)
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a) - 7.5


def hartmann6(points):
    widths = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    return bumps(points, [1, 1.2, 3, 3.2], np.array(widths)) - 0.5


def largest_real_part(*coefficients):
    """Of the roots of polynomials whose leading coefficient is 1."""
    degree = len(coefficients)
    companion = np.tile(np.eye(degree, k=-1), (len(coefficients[-1]), 1, 1))
    companion[:, 0] = -np.column_stack(np.broadcast_arrays(*coefficients))
    return np.linalg.eigvals(companion).real.max(axis=1)


def pid_growth(points):
    """The growth rate of a PID loop round 1/(s+1)³, which has kinks where modes cross."""
    p, i, d = scaled(points, (0, 12), (0.05, 8), (0, 4))
    return largest_real_part(3, 3 + d, 1 + p, i)


def switch(points):
    """A steep switch, which is all but flat on both sides."""
    x, y = points.T
    return np.tanh(40 * (y - 0.45 - 0.2 * np.sin(5 * x))) * (1 + 0.3 * x)


def ignition(points):
    """An Arrhenius delay in seconds, over nine decades, less a millisecond."""
    kelvin, pressure, richness = scaled(points, (600, 1800), (1, 40), (0.3, 2.5))
    return 2e-9 * np.exp(18000 / kelvin) * pressure**-0.9 * (1 + 3 * np.log(richness) ** 2) - 1e-3


def resonance(points):
    """The amplitude of a mass that carries a tuned absorber, less 3."""
    drive, tuning, damping = scaled(points, (0.6, 1.4), (0.7, 1.2), (0.03, 0.3))
    absorber = tuning**2 + 2j * damping * drive
    stiffness = 1 - drive**2 - 0.1 * drive**2 * absorber / (absorber - drive**2)
    return 1 / abs(stiffness) - 3


def epidemic(points):
    """The share that an outbreak infects, which is 0 below its threshold, less 5%."""
    contacts, vaccinated, days = scaled(points, (0.1, 0.8), (0, 0.9), (2, 8))
    reproduction, size = contacts * days * (1 - vaccinated), 1.0
    for _ in range(400):
        size = -np.expm1(-reproduction * size)
    return (1 - vaccinated) * size - 0.05


def van_der_waals(points):
    """The density of the stable phase, which jumps at condensation, less the critical one."""
    temperature, pressure = scaled(points, (0.7, 1.15), (0.1, 1.4))
    roots = []
    for density in (np.full(len(points), 1e-3), np.full(len(points), 2.9)):
        for _ in range(300):
            density = (
                3 * (pressure + 3 * density**2) / (8 * temperature + pressure + 3 * density**2)
            )
        entropy = 8 / 3 * temperature * np.log(3 / density - 1)
        roots.append((pressure / density - 3 * density - entropy, density))
    return np.where(roots[0][0] < roots[1][0], roots[0][1], roots[1][1]) - 1


def piston(points):
    """The cycle time of Kenett and Zacks's piston, less half a second."""
    mass, area, volume, spring, pressure, ambient, gas = scaled(
        points,
        (30, 60),
        (0.005, 0.02),
        (0.002, 0.01),
        (1e3, 5e3),
        (9e4, 11e4),
        (290, 296),
        (340, 360),
    )
    force, work = (
        pressure * area + 19.62 * mass - spring * volume / area,
        pressure * volume * ambient / gas,
    )
    swept = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * work) - force)
    return 2 * np.pi * np.sqrt(mass / (spring + area**2 * work / swept**2)) - 0.5


def beam(points):
    """The worse of a cantilever's stress and deflection, over their limits, less 1."""
    width, depth, sideways, down, length = scaled(
        points, (1.5, 4), (2, 5), (300, 700), (700, 1300), (80, 120)
    )
    stress = 6 * length * (down / (width * depth**2) + sideways / (width**2 * depth))
    sag = 4 * length**3 / (2.9e7 * width * depth) * np.hypot(down / depth**2, sideways / width**2)
    return np.maximum(stress / 4e4, sag / 2.25) - 1


def turing(points):
    """The fastest growth of a pattern in the Brusselator, over forty wave numbers."""
    a, b = scaled(points, (0.5, 4), (1, 9))
    squares = np.linspace(0, 3, 40)[:, None]
    trace = b - 1 - a**2 - 7 * squares
    determinant = (b - 1 - squares) * (-(a**2) - 6 * squares) + a**2 * b
    return (trace / 2 + np.sqrt(trace**2 / 4 - determinant + 0j).real).max(axis=0)


def robot_arm(points):
    """How far four jointed segments reach, less 1."""
    lengths, angles = points[:, :4], np.pi * np.cumsum(points[:, 4:], axis=1)
    return abs(np.sum(lengths * np.exp(1j * angles), axis=1)) - 1


def mathieu(points):
    """A driven oscillator's Floquet multiplier, of size 1 while it is stable, less 1.05."""
    y = half_trace(*scaled(points, (-1, 6), (0, 3)))
    return np.maximum(abs(y), 1) + np.sqrt(np.maximum(y**2 - 1, 0)) - 1.05


def laser(points):
    """Photons in a cavity: a trickle below threshold and a flood above, less a thousand."""
    pump, loss, detuning = scaled(points, (0, 4), (0.5, 2), (-1, 1))
    excess = pump / (loss * (1 + detuning**2)) - 1
    return (excess + np.sqrt(excess**2 + 4e-6 * (excess + 1))) / 2e-6 - 1000


def reactor(points):
    """The conversion of a stirred tank from cold, which jumps at ignition, less a half."""
    damkohler, heat = scaled(points, (0.02, 0.3), (2, 8))
    conversion = np.zeros(len(points))
    for _ in range(400):
        conversion = 1 - 1 / (1 + damkohler * np.exp(heat * conversion))
    return conversion - 0.5


def projectile(points):
    """The height of a ball at 60 m, with linear drag and wind, less 3 m."""
    speed, angle, drag, wind = scaled(points, (28, 45), (0.1, 1.0), (0.01, 0.1), (-5, 5))
    forward, up, time = speed * np.cos(angle) - wind, speed * np.sin(angle), 2.0
    for _ in range(20):
        reached = forward * -np.expm1(-drag * time) / drag + wind * time
        time = np.minimum(time + (60 - reached) / (forward * np.exp(-drag * time) + wind), 12)
    return (up + 9.81 / drag) * -np.expm1(-drag * time) / drag - 9.81 * time / drag - 3


def transistor(points):
    """An amplifier's midpoint voltage (Ben-Ari and Steinberg, 2007), less 5.5 V."""
    b1, b2, f, c1, c2, gain = scaled(
        points, (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)
    )
    load = gain * (c2 + 9)
    return ((12 * b2 / (b1 + b2) + 0.74) * load + 11.35 * f + 0.74 * f * load / c1) / (
        load + f
    ) - 5.5


def tunnelling(points):
    """The chance that an electron passes a barrier, over twenty decades, less 10⁻⁴."""
    energy, height, width = scaled(points, (0.1, 2), (1, 5), (0.1, 2.5))
    decay = 5.12 * width * np.sqrt(height - energy + 0j)
    return (
        1 / (1 + (height**2 * np.sinh(decay) ** 2 / (4 * energy * (height - energy))).real) - 1e-4
    )


def wing(points):
    """The weight of a light aircraft's wing (Forrester et al., 2008), less 270 lb."""
    area, fuel, aspect, sweep, pressure, thickness, load, gross = scaled(
        points,
        (150, 200),
        (220, 300),
        (6, 10),
        (-0.17, 0.17),
        (16, 45),
        (8, 18),
        (2.5, 6),
        (1700, 2500),
    )
    planform = area**0.758 * (aspect / np.cos(sweep) ** 2) ** 0.6
    section = (thickness / np.cos(sweep)) ** -0.3 * fuel**0.0035 * pressure**0.006
    return 0.0356 * planform * section * (load * gross) ** 0.49 + 0.05 * area - 270


def column(points):
    """The load at which a steel tube first buckles or yields, less 150 kN."""
    radius, wall, length, strength = scaled(
        points, (0.02, 0.08), (0.001, 0.006), (1, 6), (2e8, 5e8)
    )
    euler = np.pi**3 * 2.1e11 * radius**3 * wall / length**2
    return np.minimum(euler, 2 * np.pi * radius * wall * strength) - 1.5e5


def filter_ripple(points):
    """The gain at 1 kHz of a loaded LC filter, which peaks at resonance, less 1.2."""
    henries, farads, ohms = scaled(points, (0.002, 0.03), (2e-7, 5e-6), (40, 400))
    rate = 2e3 * np.pi
    return 1 / np.hypot(1 - rate**2 * henries * farads, rate * henries / ohms) - 1.2


def pendulum(points):
    """The angle at which a kicked, damped pendulum ends, which jumps as it goes over, less π."""
    speed, damping = scaled(points, (1, 4), (0.1, 0.9))
    angle = np.zeros(len(points))
    for _ in range(400):
        speed = speed - 0.05 * (damping * speed + np.sin(angle))
        angle = angle + 0.05 * speed
    return angle - np.pi


def diode(points):
    """The current of a diode behind a resistor, over ten decades, less a milliampere."""
    volts, kelvin, ohms = scaled(points, (0.1, 1), (250, 400), (5, 300))
    thermal = 8.617e-5 * kelvin
    log_leak = np.log(1e-13) + 1.12 / 0.02585 - 1.12 / thermal
    return thermal / ohms * wrightomega(log_leak + np.log(ohms / thermal) + volts / thermal) - 1e-3


def queue(points):
    """Kingman's wait in a queue, which is infinite once it is overloaded, less 4."""
    arrivals, service, burstiness, spread = scaled(points, (0.2, 1.2), (0.4, 1.2), (0, 2), (0, 2))
    load = arrivals * service
    wait = load / (1 - load) * (burstiness**2 + spread**2) / 2 * service
    return np.where(load < 1, wait, np.inf) - 4


def ising(points):
    """The magnetisation of a mean-field magnet that starts up and has hysteresis, less 0.3."""
    temperature, field = scaled(points, (0.3, 1.8), (-0.5, 0.5))
    magnetisation = 1.0
    for _ in range(300):
        magnetisation = np.tanh((magnetisation + field) / temperature)
    return magnetisation - 0.3


def heat_sink(points):
    """How far twenty fins rise above the air, less 40 K."""
    watts, height, thickness, conductivity, wind = scaled(
        points, (20, 120), (0.01, 0.08), (3e-4, 2e-3), (100, 400), (0.3, 5)
    )
    transfer = 12 * np.sqrt(wind)
    decay = np.sqrt(2 * transfer / (conductivity * thickness))
    return watts * decay / (4 * transfer * np.tanh(decay * height)) - 40


TUNING = {
    "branin": (branin, 2),
    "goldstein": (goldstein, 2),
    "kinks": (kinks, 2),
    "onset": (onset, 2),
    "cliff": (cliff, 2),
    "ishigami": (ishigami, 3),
    "hartmann6": (hartmann6, 6),
}
MORE_TUNING = {
    "borehole": (lambda points: borehole_flow(points) - 80, 8),
    "pid": (pid_growth, 3),
    "switch": (switch, 2),
    "ignition": (ignition, 3),
    "resonance": (resonance, 3),
    "epidemic": (epidemic, 3),
    "van der Waals": (van_der_waals, 2),
    "piston": (piston, 7),
    "beam": (beam, 5),
    "turing": (turing, 2),
    "robot arm": (robot_arm, 8),
    "mathieu": (mathieu, 2),
    "laser": (laser, 3),
    "reactor": (reactor, 2),
    "projectile": (projectile, 4),
    "transistor": (transistor, 6),
    "tunnelling": (tunnelling, 3),
}
HELD_OUT = {
    "wing": (wing, 8),
    "column": (column, 4),
    "filter": (filter_ripple, 3),
    "pendulum": (pendulum, 2),
    "diode": (diode, 3),
    "queue": (queue, 4),
    "ising": (ising, 2),
    "heat sink": (heat_sink, 5),
}
