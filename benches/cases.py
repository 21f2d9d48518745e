"""The work that is timed, and its simulated survey data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# An outcome's equation leaves out this many columns of z. They are also the instruments.
EXCLUDED = 3

CLUSTERS = 100_000
STRATA = 100_000
CLASSES = 5


@dataclass(frozen=True)
class Case:
    """One estimator on one shape of data."""

    work: str
    rows: int
    cols: int
    # The least ratio to the fastest peer or, with a `baseline`, the most ratio to that.
    target: float | None
    peers: tuple[str, ...] = ()
    # Other work by mills on the same shape, timed beside this.
    baseline: str | None = None
    # How many times fewer rows the baseline has.
    fewer: int = 1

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
    Case("mlogit", 200_000, 20, 12, ("scikit-learn", "statsmodels")),
    Case("ologit", 200_000, 20, 10, ("gretl",)),
    Case("oprobit", 200_000, 20, 10, ("gretl",)),
    Case("poisson", 200_000, 20, 10, ("gretl", "glum", "statsmodels")),
    Case("intreg", 200_000, 20, 10, ("gretl", "R")),
    Case("firth", 200_000, 20, 10, ("R",)),
    Case("iv", 200_000, 20, 10, ("gretl",)),
    Case("treatment-twostep", 200_000, 20, 10, ("gretl",)),
    Case("treatment-iv", 200_000, 20, 10, ("gretl",)),
    Case("switching-twostep", 200_000, 20, 10, ("gretl",)),
    Case("treatment", 200_000, 20, None, baseline="heckman"),
    Case("switching", 200_000, 20, None, baseline="heckman"),
    Case("heckprobit", 200_000, 20, None, baseline="heckman"),
    Case("cox", 1_000_000, 20, 12, ("R",)),
    Case("cox-untied", 1_000_000, 20, 8, ("R",)),
    Case("cox-strata", 1_000_000, 20, 8, ("R",)),
    Case("cox-entry", 1_000_000, 20, 8, ("R",)),
    *(
        Case(work, 2_000_000, 20, 13, baseline=work, fewer=10)
        for work in ("cox", "cox-residuals", "cox-test", "cox-curves")
    ),
    Case("weibull", 200_000, 20, 10, ("R",)),
    Case("cox", 753, 8, 4, ("R",)),
    Case("probit", 753, 8, 10, ("statsmodels", "gretl")),
    Case("tobit", 753, 8, 10, ("R", "gretl")),
    Case("twostep", 753, 8, 10, ("gretl",)),
    Case("heckman", 753, 8, 2, ("gretl",)),
    Case("ols", 2_000_000, 3, 3, ("gretl", "R")),
    Case("logit", 2_000_000, 3, 3, ("glum", "statsmodels")),
    Case("ols", 30_000, 300, 3, ("gretl", "R")),
    Case("logit", 30_000, 300, 3, ("glum", "statsmodels")),
    Case("cox", 2_000_000, 3, 3, ("R",)),
    Case("cox", 30_000, 300, 3, ("R",)),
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


def one_equation(work: str, rng: np.random.Generator, standard: Array) -> tuple[Array, Array]:
    """The outcome, and a second column: cluster labels, or the upper ends of intervals."""
    rows, cols = standard.shape
    indices = standard @ rng.standard_normal((cols, CLASSES)) / np.sqrt(cols)
    index = 0.4 + indices[:, 0]
    clusters = np.asarray(rng.integers(CLUSTERS, size=rows), dtype=np.float64)
    is_logistic = work in ("logit", "firth", "ologit")
    y = index + (rng.logistic(size=rows) if is_logistic else rng.standard_normal(rows))
    match work:
        case "logit" | "firth" | "probit" | "robust" | "cluster" | "margins":
            return 1.0 * (y > 0), clusters
        case "tobit":
            return np.maximum(y, 0.0), clusters
        case "poisson":
            return 1.0 * rng.poisson(np.exp(0.6 * index)), clusters
        case "mlogit":
            return 1.0 * np.argmax(0.7 * indices + rng.gumbel(size=indices.shape), axis=1), clusters
        case "ologit" | "oprobit":
            return 1.0 * np.digitize(y, [-1.2, 0.0, 0.7, 2.0]), clusters
        case "intreg":
            ends = np.array([np.nan, -1.5, -0.5, 0.0, 0.5, 1.0, 2.5, np.nan])
            bins = np.digitize(y, ends[1:-1])
            return ends[bins], ends[bins + 1]
    return y, clusters


def two_equations(work: str, rng: np.random.Generator, standard: Array) -> tuple[Array, Array]:
    """The outcome, and the indicator or the endogenous column. Their errors correlate at 0.5."""
    rows, cols = standard.shape
    beta, gamma = rng.standard_normal((2, cols)) / np.sqrt(cols)
    beta[-EXCLUDED:], gamma[-EXCLUDED:] = 0.0, 0.3
    v = rng.standard_normal(rows)
    latent = 0.3 + standard @ gamma + v
    y = 0.4 + standard @ beta + 0.5 * v + np.sqrt(0.75) * rng.standard_normal(rows)
    chosen = 1.0 * (latent > 0)
    match work.partition("-")[0]:
        case "iv":
            return y + latent, latent
        case "treatment":
            return y + chosen, chosen
        case "switching":
            return np.where(latent > 0, 1.0 + 1.3 * y - v, y), chosen
        case "heckprobit":
            return (y > 0) * chosen, chosen
    return y * chosen, chosen


def spells(work: str, rng: np.random.Generator, standard: Array) -> list[Array]:
    """The time in whole days, the event, and a last column: the entry or the stratum."""
    rows, cols = standard.shape
    risk = np.exp(standard @ rng.standard_normal(cols) / np.sqrt(cols))
    entry = rng.uniform(0.0, 1500.0, rows) * (work == "cox-entry")
    life = 1000.0 * (rng.exponential(size=rows) / risk + (entry / 1000.0) ** 1.3) ** (1 / 1.3)
    end = entry + rng.uniform(0.0, 3650.0, rows)
    time = np.minimum(life, end) if work == "cox-untied" else np.ceil(np.minimum(life, end))
    strata = np.asarray(rng.integers(STRATA, size=rows), dtype=np.float64)
    return [time, 1.0 * (life <= end), strata if work == "cox-strata" else np.floor(entry)]


def simulate(case: Case, seed: int) -> Array:
    """The outcome, a second column, then the regressors; or one column for a normal function."""
    rng = np.random.default_rng(seed)
    if case.work == "quantile":
        return rng.uniform(size=(case.rows, 1))
    if case.cols == 0:
        return 3.0 * rng.standard_normal((case.rows, 1))
    x, standard = survey(rng, 2 * case.rows if case.work == "truncreg" else case.rows, case.cols)
    if case.work.startswith(("cox", "weibull")):
        time, event, last = spells(case.work, rng, standard)
        return np.column_stack([time, event, x, last])
    has_two = case.work.startswith(("twostep", "heck", "treatment", "switching", "iv"))
    y, second = (two_equations if has_two else one_equation)(case.work, rng, standard)
    data = np.column_stack([y, second, x])
    return data[y > 0][: case.rows] if case.work == "truncreg" else data


def save(data: Array, path: Path) -> None:
    """Write gretl's binary matrix format, which the C and R timers read too."""
    with path.open("wb") as file:
        file.write(b"gretl_binary_matrix" + np.array(data.shape, dtype="<i4").tobytes())
        file.write(data.tobytes(order="F"))
