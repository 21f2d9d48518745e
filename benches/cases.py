"""The work that is timed, and its simulated survey data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Heckman's outcome equation leaves out this many of the selection equation's columns.
EXCLUDED = 3

CLUSTERS = 100_000


@dataclass(frozen=True)
class Case:
    """One estimator on one shape of data."""

    work: str
    rows: int
    cols: int
    # The least ratio to the fastest peer or, with a `baseline`, the most ratio to that.
    target: float
    peers: tuple[str, ...] = ()
    # Other work by mills on the same shape, timed beside this.
    baseline: str | None = None

    @property
    def label(self) -> str:
        """Its name in the report."""
        return f"{self.work} {self.rows:,}" + (f" x {self.cols}" if self.cols else "")


CASES = [
    Case("cdf", 10_000_000, 0, 8, ("scipy",)),
    Case("logcdf", 10_000_000, 0, 8, ("scipy",)),
    Case("quantile", 10_000_000, 0, 3, ("scipy",)),
    Case("ols", 1_000_000, 20, 10, ("gretl", "R")),
    Case("logit", 1_000_000, 20, 10, ("glum", "statsmodels")),
    Case("probit", 1_000_000, 20, 12, ("statsmodels",)),
    Case("tobit", 1_000_000, 20, 50, ("R",)),
    Case("twostep", 200_000, 20, 30, ("gretl",)),
    Case("heckman", 200_000, 20, 15, ("gretl",)),
    Case("tobit", 150_000, 20, 3, ("R",)),
    Case("truncreg", 150_000, 20, 3, baseline="tobit"),
    Case("robust", 1_000_000, 20, 1.6, baseline="probit"),
    Case("cluster", 1_000_000, 20, 1.6, baseline="probit"),
    Case("margins", 1_000_000, 20, 1, baseline="probit"),
    Case("probit", 753, 8, 10, ("statsmodels", "gretl")),
    Case("tobit", 753, 8, 10, ("R", "gretl")),
    Case("twostep", 753, 8, 10, ("gretl",)),
    Case("heckman", 753, 8, 2, ("gretl",)),
    Case("ols", 2_000_000, 3, 3, ("gretl", "R")),
    Case("logit", 2_000_000, 3, 3, ("glum", "statsmodels")),
    Case("ols", 30_000, 300, 3, ("gretl", "R")),
    Case("logit", 30_000, 300, 3, ("glum", "statsmodels")),
    Case("heckman", 10_000, 12, 3, ("gretl",)),
]


def survey(rng: np.random.Generator, rows: int, cols: int) -> tuple[Array, Array]:
    """Correlated columns on mixed scales, a third of them dummies; and the same standardised."""
    x = np.empty((rows, cols), order="F")
    latent = rng.standard_normal(rows)
    for j in range(cols):
        latent = 0.5 * latent + np.sqrt(0.75) * rng.standard_normal(rows)
        if j % 3 == 2:
            x[:, j] = latent > rng.uniform(-1.0, 1.3)
        else:
            shape = np.exp(0.6 * latent) if j % 6 == 4 else latent + rng.uniform(0.0, 4.0)
            x[:, j] = shape * 10.0 ** rng.integers(-1, 4)
    return x, (x - x.mean(axis=0)) / x.std(axis=0)


def simulate(case: Case, seed: int) -> Array:
    """The columns y, selected or cluster, then the regressors; or one for a normal function."""
    rng = np.random.default_rng(seed)
    if case.work == "quantile":
        return rng.uniform(size=(case.rows, 1))
    if case.cols == 0:
        return 3.0 * rng.standard_normal((case.rows, 1))
    drawn = 2 * case.rows if case.work == "truncreg" else case.rows
    x, standard = survey(rng, drawn, case.cols)
    beta, gamma = rng.standard_normal((2, case.cols)) / np.sqrt(case.cols)
    error, selected = rng.standard_normal(drawn), np.ones(drawn)
    if case.work in ("twostep", "heckman"):
        beta[-EXCLUDED:], gamma[-EXCLUDED:] = 0.0, 0.3
        selected = 1.0 * (0.3 + standard @ gamma + error > 0)
        error = 0.5 * error + np.sqrt(0.75) * rng.standard_normal(drawn)
    if case.work == "logit":
        error = rng.logistic(size=drawn)
    y = 0.4 + standard @ beta + error
    if case.work in ("logit", "probit", "robust", "cluster", "margins"):
        y = 1.0 * (y > 0)
    if case.work == "tobit":
        y = np.maximum(y, 0.0)
    second = rng.integers(CLUSTERS, size=drawn) if case.work == "cluster" else selected
    data = np.column_stack([y * selected, second, x])
    return data[y > 0][: case.rows] if case.work == "truncreg" else data


def save(data: Array, path: Path) -> None:
    """Write gretl's binary matrix format, which the C and R timers read too."""
    with path.open("wb") as file:
        file.write(b"gretl_binary_matrix" + np.array(data.shape, dtype="<i4").tobytes())
        file.write(data.tobytes(order="F"))
