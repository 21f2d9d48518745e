"""Judges what a program said of a problem by what the slow search found."""

import math
from enum import Enum

from library import Failure, Fit
from rivals import Answer
from search import End, Search

# Two log-likelihoods are equal within this.
SLACK = 1e-4


class Verdict(Enum):
    """The columns of the report."""

    MAXIMUM = "Maximum"
    DIAGNOSED = "No finite maximum, and says so"
    GAVE_UP = "Gives up"
    UNFLAGGED = "No finite maximum, but silent"
    WRONG = "Wrong"


def highest_summit(search: Search, ends: list[End]) -> float | None:
    """The value that a fit should reach, or None if there is nothing to estimate."""
    best, separated = max(end.value for end in ends), search.separated
    if separated.size and separated.all() and not search.likelihood.level.any():
        return None
    # With a rho, a maximum counts even if the boundary is higher.
    least = -math.inf if search.likelihood.rhos else best - SLACK
    return max((end.value for end in ends if end.is_summit and end.value > least), default=None)


def judge(search: Search, ends: list[End], result: Fit | Failure) -> tuple[Verdict, str]:
    """The verdict on mills, and for a bad one the reason."""
    if isinstance(result, Failure):
        summit = highest_summit(search, ends)
        if summit is None and result.status in ("NO_MAXIMUM", "NOT_IDENTIFIED"):
            return Verdict.DIAGNOSED, ""
        verdict = Verdict.WRONG if result.status == "NO_MAXIMUM" else Verdict.GAVE_UP
        return verdict, f"{result.message}; the search found {summit}"

    value, point = search.limit(search.point(result.coef))
    ends = [*ends, search.finish(point)]
    best, summit = max(end.value for end in ends), highest_summit(search, ends)
    is_separated = bool(search.separated.any())
    if not abs(value - result.value) < SLACK:
        return Verdict.WRONG, f"it reports {result.value}, but its estimates give {value}"
    if summit is not None and summit > value + SLACK:
        return Verdict.WRONG, f"it stops at {value}, below a maximum of {summit}"
    if best > value + SLACK and "BOUNDARY_HIGHER" not in result.notes:
        return Verdict.WRONG, f"it stops at {value}, and is silent on a rise to {best}"
    if is_separated != ("SEPARATION" in result.notes):
        return Verdict.WRONG, "it misses a separation" if is_separated else "nothing separates"
    if not ends[-1].is_summit and "FLAT" not in result.notes:
        return Verdict.WRONG, "its estimates are no maximum"
    return Verdict.DIAGNOSED if is_separated or summit is None else Verdict.MAXIMUM, ""


def judge_rival(search: Search, ends: list[End], answer: Answer) -> Verdict:
    """More leniently: it may be 0.01 short, and any warning or error counts as a diagnosis."""
    summit, complained = highest_summit(search, ends), answer.warned or math.isnan(answer.value)
    best = max(end.value for end in ends)
    is_high = (best if summit is None else summit) - 0.01 < answer.value < best + 0.01
    if summit is None or search.separated.any() or (is_high and answer.value > summit + 0.01):
        return Verdict.DIAGNOSED if complained else Verdict.UNFLAGGED if is_high else Verdict.WRONG
    return Verdict.MAXIMUM if is_high else Verdict.GAVE_UP if complained else Verdict.WRONG
