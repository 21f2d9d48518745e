"""Times mills and each peer, from the call to estimates and standard errors."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import glum
import numpy as np
import scipy.special
import statsmodels.api as sm

from cases import EXCLUDED, Array, Case

HERE = Path(__file__).parent
BUILT = HERE.parent / "target" / "bench"

# Each timer repeats its call at least three times and for about this many seconds.
BUDGET = 1.5


@dataclass(frozen=True)
class Timing:
    """The best time of one call, and the leading estimates with their standard errors."""

    seconds: float
    coef: Array
    se: Array


def external(*command: object) -> Timing:
    """Run a timer that ends by printing three lines: seconds, estimates and errors."""
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False
    )
    lines = [line.split()[1:] for line in done.stdout.splitlines() if line.startswith("> ")]
    if done.returncode != 0 or len(lines) != 3:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    seconds, coef, se = (np.array(line, dtype=float) for line in lines)
    return Timing(seconds[0], coef, se)


def best_of(call: Callable[[], tuple[Array, Array]]) -> Timing:
    """Time a call in this process."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < BUDGET:
        start = time.perf_counter()
        coef, se = call()
        times.append(time.perf_counter() - start)
    return Timing(min(times), coef, se)


def mills(case: Case, path: Path, layout: str) -> Timing:
    """Through the C interface, with the matrix stored by `columns` or by `rows`."""
    return external(
        BUILT.parent / "c" / "benches" / "timer", case.work, path, layout, EXCLUDED, BUDGET
    )


def gretl(case: Case, path: Path, _: Array) -> Timing:
    """A gretl command, timed by gretl's own stopwatch."""
    command = {
        "twostep": "heckit y X ; s Z --two-step",
        "heckman": "heckit y X ; s Z",
    }.get(case.work, f"{case.work} y Z")
    script = path.with_suffix(".inp")
    template = (HERE / "timer.inp").read_text()
    script.write_text(
        template.format(
            rows=case.rows, path=path, excluded=EXCLUDED, budget=BUDGET, command=command
        )
    )
    return external("gretlcli", "--batch", "--quiet", script)


def r(case: Case, path: Path, _: Array) -> Timing:
    """R's lowest-level fitting functions, without formulas or model frames."""
    return external(BUILT / "r" / "bin" / "Rscript", HERE / "timer.R", case.work, path, BUDGET)


def statsmodels(case: Case, _: Path, data: Array) -> Timing:
    """Newton's method, without the check of rank."""
    y, x = data[:, 0].copy(), sm.add_constant(data[:, 2:])
    model = sm.Logit if case.work == "logit" else sm.Probit

    def call() -> tuple[Array, Array]:
        fit = model(y, x, hasconst=True, check_rank=False).fit(disp=False)
        return fit.params, fit.bse

    return best_of(call)


def glum_logit(_case: Case, _: Path, data: Array) -> Timing:
    """IRLS to a gradient of 1e-8, then the inverse information."""
    y, x = data[:, 0].copy(), np.asfortranarray(data[:, 2:])

    def call() -> tuple[Array, Array]:
        model = glum.GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-8)
        model.fit(x, y)
        se = model.std_errors(x, y, robust=False, dispersion=1.0)
        # glum scales its covariance by n/(n - k).
        return np.r_[model.intercept_, model.coef_], se * np.sqrt(1 - len(se) / len(y))

    return best_of(call)


def scipy_special(case: Case, _: Path, data: Array) -> Timing:
    """A ufunc into a buffer that already exists, as for mills."""
    functions = {"cdf": scipy.special.ndtr, "logcdf": scipy.special.log_ndtr}
    function = functions.get(case.work, scipy.special.ndtri)
    x, out = data[:, 0].copy(), np.zeros(len(data))
    return best_of(lambda: (function(x, out=out)[:1000], np.abs(out[:1000])))


PEERS: dict[str, Callable[[Case, Path, Array], Timing]] = {
    "gretl": gretl,
    "R": r,
    "statsmodels": statsmodels,
    "glum": glum_logit,
    "scipy": scipy_special,
}
