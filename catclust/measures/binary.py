"""The measures for 0/1 data. For two rows, a counts shared ones, b and c the mismatches, d shared zeros."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from catclust.errors import InputError, listing, unknown_name
from catclust.measures.margins import Margins
from catclust.measures.scores import Link, Scores
from catclust.table import Floats, Variable

BinaryCoding = Literal["auto", "as_is", "dummy"]


def coding_of(variables: Sequence[Variable], asked: BinaryCoding) -> BinaryCoding:
    """`as_is` when every variable is 0/1 already, else `dummy`, unless the caller chose."""
    if asked not in get_args(BinaryCoding):
        raise unknown_name("binary_coding", asked, get_args(BinaryCoding))
    others = dict.fromkeys(variable.column for variable in variables if variable.present is None)
    if asked == "as_is" and others:
        raise InputError(
            "not_binary",
            f"binary_coding 'as_is' needs 0/1, yes/no, true/false or ticked/blank columns, "
            f"which {listing(others)} are not. Exclude them, or use 'dummy'.",
        )
    if asked != "auto":
        return asked
    return "dummy" if others else "as_is"


def two_by_two(m: Margins, weights: Floats, coding: BinaryCoding) -> Scores:
    """The sum b + c, each row's ones, and a + b + c + d. The dummies themselves are never built."""
    if coding == "as_is":
        differing = m.cells(0, 1.0 * (m.present[m.u] != m.present[m.v]))
        ones = m.per_row(m.present * weights[m.variable])
        total = weights.sum()
    else:
        differing = m.cells(0, 2)
        ones = np.full(len(m.slots), weights.sum())
        total = weights @ np.diff(m.starts)
    table = differing * m.per_cell(weights)
    return Scores(m, (table,), own=ones, constant=float(total), least_weight=weights[weights > 0].min())


def smc(counts: Scores) -> Scores:
    """(b + c) / (a + b + c + d)"""
    return replace(counts, own=counts.constant / 2, constant=0)


def euclidean(counts: Scores) -> Scores:
    """sqrt(b + c)"""
    return replace(counts, link=Link.ROOT)


def jaccard(counts: Scores) -> Scores:
    """(b + c) / (a + b + c), whose denominator is half of: both rows' ones, plus b + c."""
    return replace(counts, own=counts.own / 2, constant=0.5)


def yule_q(counts: Scores) -> Scores:
    """2bc / (ad + bc)"""
    return replace(counts, link=Link.YULE, undefined=1)


def pearson(counts: Scores) -> Scores:
    """(1 - phi^2) / 2"""
    return replace(counts, link=Link.PEARSON, undefined=0.5)
