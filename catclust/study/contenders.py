"""The measures and linkages that take part in a study, and the limit on the work of their trees."""

from collections.abc import Iterable

from catclust.errors import InputError, LimitError
from catclust.hierarchy import LINKAGES, find_linkage
from catclust.measures import MEASURES, Measure, find_measure

PAPER_MEASURES = tuple(name for name, measure in MEASURES.items() if measure.paper_name)

MOST_STEPS = 10**14
SECONDS_PER_STEP = 1e-10
"""Roughly, on one core."""
_STEPS_TO_LINK_A_PAIR = 40
_STEPS_TO_SCORE_A_CELL = 100
_STEPS_TO_BEGIN_A_TREE = 2_000_000


def find_measures(names: Iterable[str] | str | None) -> list[Measure]:
    """The measures named, each once; by default the paper's 17."""
    found = map(find_measure, _listed("measures", PAPER_MEASURES if names is None else names))
    return list(dict.fromkeys(found))


def find_linkages(names: Iterable[str] | str | None) -> list[str]:
    """The linkages named, each once; by default the paper's."""
    found = map(find_linkage, _listed("linkages", "average" if names is None else names))
    return [list(LINKAGES)[number] for number in dict.fromkeys(found)]


def _listed(option: str, names: Iterable[str] | str) -> list[str]:
    listed = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    if not listed:
        raise InputError("invalid_option", f"{option} is an empty list. Name at least one, or leave it out.")
    return listed


def tree_steps(n_leaves: int, n_variables: int, n_rows: int) -> int:
    pairs = n_leaves * (n_leaves - 1) // 2 * (n_variables + _STEPS_TO_LINK_A_PAIR)
    return pairs + _STEPS_TO_SCORE_A_CELL * n_rows * n_variables + _STEPS_TO_BEGIN_A_TREE


def check_steps(steps: int, n_trees: int, remedy: str) -> None:
    if steps > MOST_STEPS:
        raise LimitError(
            "too_much_work",
            f"The {n_trees:,} trees would take {steps:.2e} steps; the limit is {MOST_STEPS:.0e}. "
            f"A tree takes about (variables + {_STEPS_TO_LINK_A_PAIR}) steps for each pair of distinct rows. "
            f"{remedy}",
        )
