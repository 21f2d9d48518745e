"""Derive the approximations in src/math/coefficients.rs.

Usage: python scripts/coefficients.py > src/math/coefficients.rs   (needs mpmath)

Each is a near-minimax rational function: linearised least squares, reweighted
by the last denominator (Loeb) and by the last error (Lawson).
"""

from collections.abc import Callable
from typing import TypeAlias

import mpmath as mp

mp.mp.dps = 90
POINTS = 240
ROUNDS = 24

Real: TypeAlias = mp.mpf
Function = Callable[[Real], Real]


def chebyshev_points(low: Real, high: Real) -> list[Real]:
    """Points that crowd towards both ends of (low, high) and touch neither."""
    angles = (mp.pi * (2 * i + 1) / (2 * POINTS) for i in range(POINTS))
    return [low + (high - low) * (1 - mp.cos(angle)) / 2 for angle in angles]


def horner(coefficients: list[Real], x: Real) -> Real:
    """The polynomial with the given coefficients, lowest power first."""
    total = mp.mpf(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def rational(
    f: Function, xs: list[Real], top: int, bottom: int
) -> tuple[list[Real], list[Real], Real]:
    """Numerator, denominator and largest relative error of a fit to f on xs."""
    ys = [f(x) for x in xs]
    rows = [
        [x**k for k in range(top + 1)] + [-y * x**k for k in range(1, bottom + 1)]
        for x, y in zip(xs, ys, strict=True)
    ]
    lawson = [mp.mpf(1)] * len(xs)
    below = [(1 + abs(x)) ** bottom for x in xs]
    best: tuple[list[Real], list[Real], Real] = ([], [], mp.inf)
    for round_ in range(ROUNDS):
        scales = [mp.sqrt(w) / (y * q) for w, y, q in zip(lawson, ys, below, strict=True)]
        a = mp.matrix([[s * v for v in row] for s, row in zip(scales, rows, strict=True)])
        b = mp.matrix([s * y for s, y in zip(scales, ys, strict=True)])
        solution = list(mp.lu_solve(a.T * a, a.T * b))
        p, q = solution[: top + 1], [mp.mpf(1), *solution[top + 1 :]]
        below = [horner(q, x) for x in xs]
        errors = [abs(horner(p, x) / (d * y) - 1) for x, y, d in zip(xs, ys, below, strict=True)]
        if max(errors) < best[2]:
            best = (p, q, max(errors))
        if round_ >= 4:
            lawson = [w * e / max(errors) for w, e in zip(lawson, errors, strict=True)]
    return best


def mean_excess(a: Real) -> Real:
    """E[Z - a | Z > a] for a standard normal Z."""
    return mp.npdf(a) / mp.ncdf(-a) - a


def upper_quantile(log_p: Real) -> Real:
    """The x at which ln P(Z > x) = log_p."""
    return mp.findroot(lambda x: mp.log(mp.ncdf(-x)) - log_p, mp.sqrt(-log_p))


def quantile_ratio(w: Real) -> Real:
    """quantile(p) / (2p - 1), where w = -ln(4p(1 - p))."""
    centred = mp.sqrt(-mp.expm1(-w))
    return upper_quantile(mp.log((1 - centred) / 2)) / centred


def gauss_legendre(n: int) -> tuple[list[Real], list[Real]]:
    """Nodes and weights on (0, 1)."""
    nodes, weights = mp.gauss_quadrature(n, "legendre")
    return [(x + 1) / 2 for x in nodes], [w / 2 for w in weights]


def emit(name: str, doc: str, values: list[Real]) -> None:
    """Print one constant as rustfmt would."""
    print(f"\n/// {doc}\npub const {name}: [f64; {len(values)}] = [")
    for value in values:
        print(f"    {float(value)!r},")
    print("];")


def emit_fit(name: str, doc: str, f: Function, xs: list[Real], degrees: tuple[int, int]) -> None:
    """Fit f and print its polynomial, or its numerator and denominator."""
    p, q, error = rational(f, xs, *degrees)
    doc = f"{doc}, to {float(error):.0e} relative."
    if len(q) == 1:
        emit(name, doc, p)
    else:
        emit(f"{name}_TOP", doc, p)
        emit(f"{name}_BOTTOM", f"The denominator of [`{name}_TOP`].", q)


def main() -> None:
    """Print the Rust module."""
    print("//! Written by `scripts/coefficients.py`. Polynomials list the lowest power first.")
    print("#![allow(clippy::approx_constant)]")
    half = mp.log(2) / 2 * mp.mpf("1.001")
    emit_fit(
        "EXP",
        "(exp(r) − 1 − r)/r² for |r| ≤ ln(2)/2",
        lambda r: (mp.expm1(r) - r) / r**2,
        chebyshev_points(-half, half),
        (9, 0),
    )
    emit_fit(
        "LOG",
        "(2·atanh(s) − 2s)/s³ in powers of s², for |s| ≤ 3 − 2√2",
        lambda t: 2 * (mp.atanh(mp.sqrt(t)) - mp.sqrt(t)) / t**1.5,
        chebyshev_points(mp.mpf(0), (3 - 2 * mp.sqrt(2)) ** 2 * mp.mpf("1.001")),
        (6, 0),
    )
    emit_fit(
        "EXCESS",
        "E[Z − a | Z > a] for a ≥ 0",
        mean_excess,
        [4 * t / (1 - t) for t in chebyshev_points(mp.mpf(0), mp.mpf(1))],
        (10, 11),
    )
    emit_fit(
        "QUANTILE_CENTRE",
        "quantile(p)/(2p − 1) in powers of w = −ln(4p(1 − p)), for w ≤ 4",
        quantile_ratio,
        chebyshev_points(mp.mpf(0), mp.mpf(4)),
        (7, 7),
    )
    emit_fit(
        "QUANTILE_TAIL",
        "−quantile(p) in powers of √(−ln p) − 2.25, for p ≤ 0.006",
        lambda u: upper_quantile(-((u + mp.mpf("2.25")) ** 2)),
        [3 * t / (1 - t) for t in chebyshev_points(mp.mpf(0), mp.mpf("0.894"))],
        (10, 9),
    )
    for name, points in [("GAUSS", 32), ("SHORT", 12), ("EIGHT", 8), ("SIXTEEN", 16)]:
        nodes, weights = gauss_legendre(points)
        emit(f"{name}_NODES", f"The {points}-point Gauss-Legendre rule on (0, 1).", nodes)
        emit(f"{name}_WEIGHTS", f"The weights of [`{name}_NODES`].", weights)


if __name__ == "__main__":
    main()
