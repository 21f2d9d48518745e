"""Gives the hard problems to gretl and to R, with their default options."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from problems import TIMED, WITH_RHO, Problem

HERE = Path(__file__).parent
RSCRIPT = HERE.parent / "target" / "bench" / "r" / "bin" / "Rscript"

DURATION = "series censored = !second\nduration y X ; censored"
GRETL = {
    **{model: f"{model} y X" for model in ("logit", "probit", "poisson", "tobit")},
    **{model: f"{DURATION} --{model}" for model in TIMED[2:]},
    "weibull": DURATION,
    "mlogit": "logit y X --multinomial",
    "ologit": "logit y X",
    "oprobit": "probit y X",
    "intreg": "intreg y second X",
    "heckman": "heckit y X ; second Z",
}

SCRIPT = """set verbose off
nulldata {rows}
matrix table = mread("{path}")
series y = table[, 1]
series second = table[, 2]
list X = const
list Z = const
loop j = 4..cols(table)
    series v$j = table[, j]
    Z += v$j
    if j <= 3 + {width}
        X += v$j
    endif
endloop
{command}
printf "> %.17g\\n", $lnl
"""


@dataclass(frozen=True)
class Answer:
    """The log-likelihood, or NaN after an error, and whether there was any warning."""

    value: float
    warned: bool


def write(number: int, problem: Problem, folder: Path) -> Path:
    """A matrix of y, the second vector, the entry, and z or else x. An open end is NaN."""
    zeros = np.zeros(len(problem.y))
    second = problem.second if problem.second.size else zeros
    entry = zeros if problem.entry is None else problem.entry
    table = np.c_[problem.y, second, entry, problem.z if problem.z.size else problem.x]
    path, header = folder / f"{number}.{problem.model}", "{}\t{}".format(*table.shape)
    table[np.isinf(table)] = np.nan
    np.savetxt(path, table, "%.17g", "\t", header=header, comments="")
    return path


def gretl(problems: dict[int, Problem], folder: Path) -> dict[int, Answer]:
    """Its answer to each problem for which it has a command."""
    answers, script = {}, folder / "problem.inp"
    for number, problem in problems.items():
        if problem.model in GRETL and problem.entry is None:
            (rows, width), path = problem.x.shape, write(number, problem, folder)
            command = GRETL[problem.model]
            script.write_text(SCRIPT.format(rows=rows, path=path, width=width, command=command))
            run = ["gretlcli", "--batch", "--quiet", "--english", str(script)]
            done = subprocess.run(run, capture_output=True, text=True, check=False)
            value = re.search(r"^> (-?\d.*)", done.stdout, re.M)
            warning = re.search("warning|note:|perfect|omitted", done.stdout + done.stderr, re.I)
            # Its likelihood of a duration is that of the logarithm.
            jacobian = float(np.log(problem.y) @ problem.second) if problem.model in TIMED else 0
            answers[number] = Answer(float(value[1]) - jacobian if value else np.nan, bool(warning))
    return answers


def r(problems: dict[int, Problem], folder: Path) -> dict[int, Answer]:
    """The same from `glm`, MASS, nnet, survival and logistf."""
    paths = {
        number: write(number, own, folder)
        for number, own in problems.items()
        if own.model not in ("truncreg", *WITH_RHO) and (own.entry is None or own.model == "cox")
    }
    run = [RSCRIPT, HERE / "rivals.R", *paths.values()]
    printed = subprocess.run(run, capture_output=True, text=True, check=True).stdout
    lines = re.findall(r"^> (\S+) (\d)", printed.replace("NA ", "NaN "), re.M)
    answers = (Answer(float(value), warned == "1") for value, warned in lines)
    return dict(zip(paths, answers, strict=True))
