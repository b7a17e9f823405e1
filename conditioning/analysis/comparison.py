"""What each theory predicts for one design, and where the theories disagree."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from conditioning.analysis.contrasts import NO_RESPONSE, Sample, greater
from conditioning.circuit.parts import Circuit, title
from conditioning.design.design import Design
from conditioning.errors import ConditioningError, unknown, whole_number
from conditioning.experiment.progress import Progress
from conditioning.experiment.result import Result
from conditioning.experiment.running import SEED, SUBJECTS, as_design, run
from conditioning.files import AnyPath
from conditioning.models import MODELS, THEORIES

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Prediction(NamedTuple):
    """One model's mean responses on one measure, their order, and the model's largest response."""

    model: str
    measure: str
    means: dict[str, float]
    order: str
    scale: float


@dataclass(frozen=True)
class Comparison:
    """`failures` says why a model could not run the design."""

    design: Design
    predictions: list[Prediction]
    failures: dict[str, str]

    @cached_property
    def usual(self) -> dict[str, str]:
        """The order that most models predict, for each measure."""
        orders: dict[str, Counter[str]] = {}
        for own in self.predictions:
            orders.setdefault(own.measure, Counter())[own.order] += 1
        return {measure: counts.most_common(1)[0][0] for measure, counts in orders.items()}

    def disagrees(self, prediction: Prediction) -> bool:
        return prediction.order != self.usual[prediction.measure]

    @cached_property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            (own.model, own.measure, name, mean, own.order, self.disagrees(own))
            for own in self.predictions
            for name, mean in own.means.items()
        ]
        kind = "group" if len(self.design.groups) > 1 else "trial_type"
        return pd.DataFrame(
            rows, columns=["model", "measure", kind, "response", "order", "disagrees"]
        )

    def plot(self) -> "Figure":
        from conditioning.plots.comparison import predictions

        panels: dict[str, dict[str, tuple[dict[str, float], bool]]] = {}
        for own in self.predictions:
            shares = {name: mean / (own.scale or 1) for name, mean in own.means.items()}
            panels.setdefault(own.measure, {})[own.model] = shares, self.disagrees(own)
        return predictions(panels, self.design.title or "What each theory predicts")

    def __str__(self) -> str:
        lines = []
        for measure, usual in self.usual.items():
            chosen = [own for own in self.predictions if own.measure == measure]
            rows = [("", "model", *chosen[0].means, "order")]
            rows += [
                (
                    "*" * self.disagrees(own),
                    own.model,
                    *(f"{mean:z.3f}" for mean in own.means.values()),
                    own.order,
                )
                for own in chosen
            ]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            agreeing = sum(own.order == usual for own in chosen)
            lines.append(f"{measure}: {agreeing} of {len(chosen)} predict {usual}")
            lines += [
                " ".join(
                    f"{cell:{width + 1}}" for cell, width in zip(row, widths, strict=True)
                ).rstrip()
                for row in rows
            ]
            lines.append("")
        lines.append(
            "* differs from the commonest order. '=' is within 5% of the model's largest "
            "response, or within chance."
        )
        return "\n".join(
            [
                *lines,
                *(f"{model} could not run: {reason}" for model, reason in self.failures.items()),
            ]
        )


def distinct_titles(models: Iterable[Circuit | str]) -> Iterator[str]:
    """Each model's name, with a number if it has come before."""
    seen: Counter[str] = Counter()
    for own in models:
        seen[name := own if isinstance(own, str) else title(own)] += 1
        yield name + f" ({seen[name]})" * (seen[name] > 1)


def compare(
    design: Design | AnyPath | Mapping[str, Any],
    models: Iterable[Circuit | str] | str = (),
    *,
    subjects: int = SUBJECTS,
    seed: int = SEED,
    progress: bool = True,
) -> Comparison:
    """Run a design on these models, or on every theory.

    The measures are the design's probes or, if it has none, each group's last trials.
    """
    design = as_design(design)
    design.check_all_used()
    whole_number("subjects", subjects, 2)
    chosen = [models] if isinstance(models, str) else list(models) or list(THEORIES)
    for own in chosen:
        if isinstance(own, str) and own not in MODELS:
            raise unknown("model", own, MODELS)
    predictions: list[Prediction] = []
    failures: dict[str, str] = {}
    with closing(Progress(len(chosen), "compare", progress, unit="models")) as bar:
        for done, (own, name) in enumerate(zip(chosen, distinct_titles(chosen), strict=True), 1):
            try:
                result = run(design, own, subjects=subjects, seed=seed, progress=False)
            except ConditioningError as error:
                failures[name] = str(error)
            else:
                predictions += _predictions(name, result)
            bar.report(done)
    if not predictions:
        raise ConditioningError(
            next(iter(failures.values()), "the design has no trials to compare.")
        )
    return Comparison(design, predictions, failures)


def _predictions(model: str, result: Result) -> Iterator[Prediction]:
    curves = list(result.curves())
    scale = max((float(np.abs(np.nanmean(curve, axis=0)).max()) for *_, curve in curves), default=0)
    probes = [own for own in curves if own[2].partition("@")[0].endswith("?")]
    last = {group: phase for group, phase, *_ in curves}
    by_trial: dict[str, dict[str, Sample]] = {}
    by_phase: dict[str, dict[str, Sample]] = {}
    for group, phase, trial, curve in probes or [own for own in curves if own[1] == last[own[0]]]:
        given = (~np.isnan(curve)).sum(axis=1)
        sample = Sample({group: curve[given > 0, given[given > 0] - 1]})
        where = f"phase {phase}" if isinstance(phase, int) else phase
        by_trial.setdefault(f"{where}, {trial}", {})[group] = sample
        by_phase.setdefault(where, {})[trial if len(last) == 1 else f"{group} {trial}"] = sample
    # Groups are compared on the same trial. Failing that, whatever a phase has is compared.
    shared = {measure: own for measure, own in by_trial.items() if len(own) > 1}
    apart = {
        where: own
        for where, own in by_phase.items()
        if not any(key.startswith(f"{where}, ") for key in shared)
    }
    for measure, samples in (shared | apart).items():
        means = {name: sample.mean for name, sample in samples.items()}
        yield Prediction(model, measure, means, _order(samples, max(scale, 2 * NO_RESPONSE)), scale)


def _order(samples: Mapping[str, Sample], scale: float) -> str:
    """Such as "c > a = b". A tier ends where its top member is reliably above the next one."""
    ranked = sorted(samples, key=lambda name: -samples[name].mean)
    tiers = [ranked[:1]]
    for _, name in pairwise(ranked):
        if greater("", samples[tiers[-1][0]], samples[name]).test(scale).holds:
            tiers.append([])
        tiers[-1].append(name)
    return " > ".join(" = ".join(sorted(tier, key=list(samples).index)) for tier in tiers)
