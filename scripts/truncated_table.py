"""Write the expected moments of truncated and censored normals.

Usage: python scripts/truncated_table.py > tests/data/normal_truncated.csv   (needs mpmath)

The textbook formulas are evaluated at 400 digits, which outlasts their cancellation.
"""

import math

import mpmath as mp

mp.mp.dps = 400


def moments(mu: float, sigma: float, lower: float, upper: float) -> list[mp.mpf]:
    """The truncated mean, the truncated variance and the censored mean."""
    a, b = ((mp.mpf(limit) - mu) / sigma for limit in (lower, upper))
    mass = mp.ncdf(-a) - mp.ncdf(-b) if a > 0 else mp.ncdf(b) - mp.ncdf(a)
    first = (mp.npdf(a) - mp.npdf(b)) / mass
    ends = [end * mp.npdf(end) if mp.isfinite(end) else 0 for end in (a, b)]
    variance = 1 + (ends[0] - ends[1]) / mass - first**2
    mean = mu + sigma * first
    heaps = [(lower, mp.ncdf(a)), (upper, mp.ncdf(-b))]
    censored = mass * mean + sum(limit * share for limit, share in heaps if math.isfinite(limit))
    return [mean, mp.mpf(sigma) ** 2 * variance, censored]


def main() -> None:
    """Print the table."""
    starts = [-1e6, -37.0, -9.5, -3.0, -0.7, -1e-7, 0.0, 0.3, 2.0, 6.0, 30.0, 1e3, 1e8]
    widths = [1e-7, 1e-3, 0.1, 1.0, 4.0, 25.0, math.inf]
    cases = [(0.0, 1.0, a, a + w) for a in starts for w in widths]
    cases += [(0.0, 1.0, -math.inf, b) for b in [*starts, math.inf]]
    cases += [(mu, 2.0, 0.0, upper) for mu in (-60.0, -7.0, 0.5, 9.0) for upper in (4.0, math.inf)]
    print("mu,sigma,lower,upper,mean,variance,censored_mean")
    for case in cases:
        print(",".join(repr(float(value)) for value in (*case, *moments(*case))))


if __name__ == "__main__":
    main()
