"""Write the expected logarithms of bivariate normal probabilities.

Usage: python scripts/bivariate_table.py > tests/data/normal_bivariate.csv   (needs mpmath)

P(X < a, Y < b) is the integral of pdf(x) * cdf((b - rho*x)/sqrt(1 - rho^2)) over x < a, a formula
that the library does not use. The integrand is positive and log-concave, so it is taken outwards
from its mode, in pieces that are halved until two rules agree.
"""

import itertools
import math
import random
from collections.abc import Callable

import mpmath as mp

mp.mp.dps = 50
RULES = [mp.gauss_quadrature(points, "legendre") for points in (12, 20)]


def integral(f: Callable[[mp.mpf], mp.mpf], low: mp.mpf, high: mp.mpf, slack: mp.mpf) -> mp.mpf:
    """The integral of f, in pieces on which even the coarser rule errs by less than slack."""
    middle, half = (low + high) / 2, (high - low) / 2
    coarse, fine = (
        half * mp.fdot(weights, [f(middle + half * node) for node in nodes])
        for nodes, weights in RULES
    )
    if abs(coarse - fine) < slack:
        return fine
    return integral(f, low, middle, slack) + integral(f, middle, high, slack)


def log_cdf(a: float, b: float, rho: float) -> mp.mpf:
    """ln P(X < a, Y < b), for |rho| < 1."""
    a, b, rho = mp.mpf(min(a, b)), mp.mpf(max(a, b)), mp.mpf(rho)
    root = mp.sqrt(1 - rho**2)

    def density(x: mp.mpf) -> mp.mpf:
        return mp.npdf(x) * mp.ncdf((b - rho * x) / root)

    def slope(x: mp.mpf) -> mp.mpf:
        z = (b - rho * x) / root
        return -x - rho / root * mp.npdf(z) / mp.ncdf(z)

    mode = a
    if slope(a) < 0:
        low = -abs(a) - abs(b) - 10
        while mode - low > root / 100:
            middle = (low + mode) / 2
            low, mode = (middle, mode) if slope(middle) > 0 else (low, middle)
    peak = density(mode)
    # The curvature of the logarithm is at most 1/root^2, so no feature is narrower than this.
    unit = 1 / (abs(slope(mode)) + 1 / root)
    cuts = {mode}
    for direction in (-1, 1):
        x, step = mode, 4 * unit
        while (direction < 0 or x < a) and density(x) > peak * 1e-22:
            x, step = min(a, x + direction * step), 4 * step
            cuts.add(x)
    # The step of the second factor could hide between the nodes of a long piece.
    steps = [(b - z * root) / rho for z in (-9, -3, 0, 3, 9)] if rho else []
    cuts |= {x for x in steps if min(cuts) < x < max(cuts)}
    pieces = itertools.pairwise(sorted(cuts))
    return mp.log(mp.fsum(integral(density, *piece, peak * unit * 1e-15) for piece in pieces))


def cases() -> list[tuple[float, float, float]]:
    """Limits in the body, in the tails and near the lines where a formula changes."""
    uniform = random.Random(1).uniform
    fixed = [(0.0, 0.0), (0.0, -1.5), (2.0, -2.0), (-3.0, -3.0), (-4.7, 5.0), (-2.9, -3.1)]
    fixed += [(-40.0, -40.0), (-40.0, 40.0), (-1e3, -999.0), (-1e3, 3.0), (1e3, -1e3), (-7.0, 1e9)]
    sizes = [0.01, 0.3, 0.31, 0.5, 0.68, 0.69, 0.87, 0.871, 0.95, 0.99, 0.9999, 0.999998]
    rows = []
    for size, sign in itertools.product([*sizes, 1 - 1e-12], (1, -1)):
        rho, root = sign * size, math.sqrt(1 - size**2)
        limits = list(fixed)
        for reach in (0.5, 2, 3, 4, 6, 12, 40, 1e3):
            a, b = (float(f"{uniform(-reach, reach):.4g}") for _ in range(2))
            limits += [(a, b), (-abs(b), -abs(a) / 2)]
            limits += [(x, round(rho * x + root * uniform(-w, w), 9)) for x, w in ((a, 4), (b, 1))]
        rows += [(a, b, rho) for a, b in limits]
    return rows


def main() -> None:
    """Print the table."""
    print("a,b,rho,logcdf")
    for case in cases():
        print(",".join(repr(float(value)) for value in (*case, log_cdf(*case))))


if __name__ == "__main__":
    main()
