"""Judges mills, gretl and R on hard problems. It fails if mills is wrong on any."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import likelihoods
import problems
import rivals
from library import Library
from search import Search
from verdicts import Verdict, judge, judge_rival


def row(name: str, verdicts: list[Verdict]) -> str:
    """A line of the table."""
    counts = Counter(verdicts)
    right = (counts[Verdict.MAXIMUM] + counts[Verdict.DIAGNOSED]) / max(len(verdicts), 1)
    cells = [name, len(verdicts), *(counts[verdict] for verdict in Verdict), f"{right:.1%}"]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> int:
    """Print each of mills's failures, and then the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first problem")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--rows", type=int, nargs="+", default=[50, 50, 100, 200])
    given = parser.parse_args()
    library, numbers = Library(given.library), range(given.first, given.first + given.count)
    posed = {number: problems.hard(number, given.rows) for number in numbers}
    with tempfile.TemporaryDirectory() as folder:
        answers = {"gretl": rivals.gretl(posed, Path(folder)), "R": rivals.r(posed, Path(folder))}

    ours, theirs = {}, {name: list[Verdict]() for name in answers}
    for number, problem in posed.items():
        search = Search(likelihoods.of(problem))
        ends = search.ends(problem.truth)
        ours[number], reason = judge(search, ends, library.fit(problem))
        if reason:
            print(f"Problem {number}, {problem.model}: {reason}", flush=True)
        for name, own in answers.items():
            if number in own:
                theirs[name].append(judge_rival(search, ends, own[number]))

    print(f"| Program | Problems | {' | '.join(verdict.value for verdict in Verdict)} | Right |")
    print("|---" * (len(Verdict) + 3) + "|")
    print(row("mills", list(ours.values())))
    for name, own in answers.items():
        print(row(name, theirs[name]))
        print(row(f"mills, on those of {name}", [ours[number] for number in own]))
    return int(Verdict.WRONG in ours.values())


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        sys.exit(main())
