"""How many segments.

Real answers are correlated within any segment, so an information criterion asks for ever more segments
as the sample grows. Here it only sets a ceiling. Below that, the choice is the point where the gains
fall off a cliff or, if they fade gradually, the last segment that adds a good part.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr, rel_entr

from catclust.segments.mixture import Fit
from catclust.segments.respondents import Respondents
from catclust.segments.results import Candidate

# In nats, as in AIC3, which recovers small classes better than BIC.
_PARAMETER_COST = 1.5
# More respondents than this make trivial departures from the model significant.
_LARGEST_SAMPLE = 5_000
_LEAST_SEPARATION = 0.4
_SMALLEST_SHARE, _USEFUL_SHARE = 0.01, 0.05
_NOTICEABLE_GAIN, _USEFUL_GAIN = 0.015, 0.10
_CLIFF = 4


class Trial(NamedTuple):
    k: int
    fit: float
    """The penalised log-likelihood per respondent."""
    strict_fit: float
    """The same with every parameter charged, for telling structure from chance."""
    log_likelihood: float
    bic: float
    separation: float
    smallest_share: float


def judge(respondents: Respondents, fit: Fit) -> Trial:
    answers, k, n = respondents.answers, fit.mixture.k, respondents.effective_size
    counts = fit.tallies.counts[:, :k]
    pooled = counts.sum(axis=1)
    shares = pooled / np.maximum(answers.by_variable(pooled), 1e-300)[answers.variable]
    expected = shares[:, None] * answers.by_variable(counts)[answers.variable]
    gains = answers.by_variable(rel_entr(counts, np.maximum(expected, 1e-300)).sum(axis=1))
    freedom = np.maximum(answers.by_variable((respondents.overall > 0).astype(np.float64)) - 1, 0)
    cost = _PARAMETER_COST * (k - 1) * max(1, n / _LARGEST_SAMPLE)
    # A question that does not pay for its parameters could be left out, and so costs only what it gained.
    penalty = answers.variable_weights @ np.minimum(gains, cost * freedom) + cost
    strict = answers.variable_weights @ np.minimum(gains, cost * freedom * np.log(max(n, 21)) / 3) + cost
    parameters = k * (answers.variable_weights @ freedom + 1)

    found = fit.mixture.classify(respondents.slots)
    weights = respondents.weights * (1 - found.careless)
    sizes = np.bincount(found.best, respondents.weights, k) / n
    doubt = weights @ entr(found.probabilities).sum(axis=1)
    most_doubt = weights.sum() * entr(weights @ found.probabilities / weights.sum()).sum()
    return Trial(
        k=k,
        fit=(fit.log_likelihood - penalty) / n,
        strict_fit=(fit.log_likelihood - strict) / n,
        log_likelihood=fit.log_likelihood,
        bic=parameters * np.log(n) - 2 * fit.log_likelihood,
        separation=1.0 if k == 1 else float(np.clip(1 - doubt / max(most_doubt, 1e-300), 0, 1)),
        smallest_share=sizes.min(),
    )


def choose(trials: Sequence[Trial], most: int, n: float) -> tuple[int, str]:
    """The number of segments up to `most`, and why. The trials are for k = 1, 2, ... and one past `most`."""
    fit = {trial.k: trial.fit - trials[0].fit for trial in trials}
    usable = [
        trial
        for trial in trials[1:most]
        if trial.separation >= _LEAST_SEPARATION and trial.smallest_share >= _SMALLEST_SHARE
    ]
    # Among many questions, a few always agree by chance.
    chance = np.log(n) / min(n, _LARGEST_SAMPLE)
    if not any(trial.strict_fit - trials[0].strict_fit > chance for trial in usable):
        return 1, (
            "No split into segments of useful size both fits the answers better than chance would "
            "and places respondents with any certainty."
        )

    def gain(k: int) -> float:
        return fit[k] - max(fit[fewer] for fewer in range(1, k))

    def ends_in_cliff(k: int) -> bool:
        later = [gain(more) for more in fit if more > k]
        return gain(k) > max(_NOTICEABLE_GAIN * fit[k], chance, _CLIFF * max(later, default=0.0)) and (
            bool(later) or k < most
        )

    natural = max((trial.k for trial in usable if ends_in_cliff(trial.k)), default=0)
    useful = max(
        (
            trial.k
            for trial in usable
            if trial.smallest_share >= _USEFUL_SHARE and gain(trial.k) > _USEFUL_GAIN * fit[trial.k] > 0
        ),
        default=0,
    )
    k = max(natural, useful) or max(usable, key=lambda trial: gain(trial.k)).k
    added = f"segment {k} adds {gain(k) / fit[k]:.0%} of the fit" if k > 2 else "two fit far better than one"
    if k == natural:
        later = max((gain(more) for more in fit if more > k), default=0.0) / fit[k]
        rest = f"no further one adds over {later:.0%}" if later >= 0.005 else "further ones add nothing"
        return k, f"The answers fall into {k} natural groups: {added}, and {rest}."
    return k, (
        f"The fit improves gradually, so no one number is right. {k} is the most that stay useful: {added}, "
        f"and any further one adds under {_USEFUL_GAIN:.0%}, leaves a segment under {_USEFUL_SHARE:.0%} "
        "of respondents, or blurs the segments."
    )


def as_candidates(trials: Sequence[Trial], chosen: int) -> list[Candidate]:
    """The first trial is that of one segment."""
    fit = {trial.k: trial.fit - trials[0].fit for trial in trials}
    return [
        Candidate(
            k=trial.k,
            chosen=trial.k == chosen,
            fit=fit[trial.k],
            gain=fit[trial.k] - fit[trial.k - 1] if trial.k - 1 in fit else None,
            log_likelihood=trial.log_likelihood,
            bic=trial.bic,
            separation=trial.separation,
            smallest_share=trial.smallest_share,
        )
        for trial in trials
    ]
