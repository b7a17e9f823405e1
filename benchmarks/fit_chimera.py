"""Sets chimera's values: python benchmarks/fit_chimera.py FOLDER [--hold-out 0]

FOLDER holds CCNLab. Every search starts from the same values, set by hand. See docs/chimera.md.
"""

import json
from pathlib import Path

import click
import cma
import numpy as np
from ccnlab_experiments import load
from chimera_trials import Catalogue, benchmark
from scipy.special import expit, logit

from conditioning.analysis.paradigm import catalogue
from conditioning.rules.rule import Array

DAY = 86_400
#: The lowest value, the start and the highest.
RANGES = {
    "alpha": (0.03, 0.25, 1),
    "alpha_off": (0.005, 0.1, 0.6),
    "transfer": (0.1, 0.7, 4),
    "limit": (0.8, 1.5, 3.5),
    "discount": (0.1, 0.6, 1),
    "horizon": (15, 40, 600),
    "trace": (8, 15, 40),
    "situation_rate": (0.003, 0.05, 0.4),
    "exception_rate": (0.01, 0.15, 1),
    "savings": (0.03, 0.4, 0.95),
    "erosion": (0.003, 0.05, 0.6),
    "width": (0.1, 0.25, 0.45),
    "lifetime": (DAY, 5 * DAY, 30 * DAY),
    "attention_rate": (0.005, 0.1, 0.6),
    "foreground": (0.1, 0.3, 1),
    "indifference": (0.02, 0.3, 4),
    "background": (0.005, 0.05, 0.15),
    "relevance_rate": (0.005, 0.1, 0.7),
    "patience": (0.5, 8, 100),
    "recency": (20, 60, 600),
    "mediation": (0.01, 0.15, 1),
    "timing": (0.1, 0.4, 4),
    "resting": (0.003, 0.02, 0.2),
    "forgetting": (50 * DAY, 200 * DAY, 2000 * DAY),
    "habituation": (0.02, 0.1, 0.6),
    "long_habituation": (0.001, 0.004, 0.02),
    "recovery": (120, 600, 3600),
    "second_order": (0.02, 0.3, 4),
}
LOWEST, START, HIGHEST = np.array([*RANGES.values()]).T
FOLDS = 3
TRIAL_COUNTS = (1, 0.5, 1, 2)  # Generations take these factors in turn, and new orders of trials.
ORDERS = 12
SAFETY = 0.01  # A signature gets half its credit when it holds by this share of the scale,
SOFTNESS = 0.04, 0.005  # and three quarters with this much more: at first, and in the end.
PULL = 2.0  # Keeps the search at work on a signature that is far from holding.


def values(points: Array) -> Array:
    """From the optimiser's [set, parameter] to [parameter, set], on a log scale in the range."""
    found: Array = (LOWEST * (HIGHEST / LOWEST) ** expit(points)).T
    return found


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--hold-out", type=click.IntRange(0, FOLDS - 1), help="A fold to leave out.")
@click.option("--generations", default=100)
@click.option("--population", default=64)
@click.option("--weight", default=1.5, help="Of CCNLab's mean, beside the share of signatures.")
@click.option("--seed", default=1)
def main(
    folder: Path, hold_out: int | None, generations: int, population: int, weight: float, seed: int
) -> None:
    """Search by CMA-ES, and print the values that it ends on, with their scores, as JSON."""
    experiments, names = load(folder, "repaired"), list(RANGES)
    fitted = [own for place, own in enumerate(experiments) if place % FOLDS != hold_out]
    paradigms = [own for own in catalogue().values() if own.family or own.core]
    stakes = np.array([5 if own.core else 3 if own.grade == "AA" else 1 for own in paradigms])
    trials = Catalogue(names, LOWEST, HIGHEST)

    start = logit(np.log(START / LOWEST) / np.log(HIGHEST / LOWEST))
    options = {"popsize": population, "seed": seed, "verbose": -9}
    search = cma.CMAEvolutionStrategy(start, 0.5, options)
    for generation in range(generations):
        points = np.array(search.ask())
        sets, factor = values(points), TRIAL_COUNTS[generation % len(TRIAL_COUNTS)]
        margins = trials.margins(paradigms, factor, generation % ORDERS, sets)
        spare, softness = margins - SAFETY, np.interp(generation, (0, generations), SOFTNESS)
        credit = (1 + spare / (np.abs(spare) + softness)) / 2 + PULL * np.minimum(spare, 0)
        mean = benchmark(fitted, names, sets).mean(axis=0) if weight else np.zeros(population)
        merit = stakes @ credit / stakes.sum() + weight * mean
        search.tell(list(points), list(-merit))
        click.echo(
            f"{generation + 1}: x{factor} trials, medians {np.median((margins > 0).sum(axis=0))} "
            f"signatures and {np.median(mean):.3f} on CCNLab",
            err=True,
        )

    best = np.array([[float(f"{own:.3g}")] for own in values(search.mean)])
    scores = benchmark(experiments, names, best)[:, 0]
    report = {
        "values": dict(zip(names, best[:, 0].tolist(), strict=True)),
        "fitted": np.mean([s for place, s in enumerate(scores) if place % FOLDS != hold_out]),
        "held_out": None if hold_out is None else scores[hold_out::FOLDS].mean(),
    }
    click.echo(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
