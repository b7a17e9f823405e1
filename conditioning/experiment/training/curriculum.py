"""Puts a task in the form that a learner takes: its features, its labels and its order."""

import numpy as np
from numpy.typing import NDArray

from conditioning.circuit.parts import Circuit, title
from conditioning.design.task import Task
from conditioning.errors import ConditioningError, unknown
from conditioning.rules.rule import Array

ORDERS = ("shuffle-cycle", "listed", "numeric", "least-correct", "most-correct")
ERROR_DRIVEN = ORDERS[3:]
_MOST_CLASSES = 20


def suited(task: Task, circuit: Circuit) -> tuple[Task, list[str]]:
    """The task as this circuit can take it, and a note of each change."""
    patterns, solutions, notes = task.patterns, task.solutions, []
    low, span = patterns.min(axis=0), np.ptp(patterns, axis=0)
    outside = (low < 0) | (low + span > 1)
    if circuit.graph.get("features") == "0 to 1" and outside.any():
        low, span = low * outside, np.where(outside & (span > 0), span, 1)
        patterns = (patterns - low) / span
        if solutions is not None:
            solutions = np.column_stack(
                [solutions[:, 0] + solutions[:, 1:] @ low, solutions[:, 1:] * span]
            )
        names = ", ".join(np.array(task.features)[outside][:12])
        notes.append(f"These features were rescaled to run from 0 to 1: {names}.")

    outputs: dict[str, Array] = {}
    for name, labels in zip(task.outputs, task.labels.transpose(2, 0, 1), strict=True):
        if circuit.graph.get("labels") != "classes" or ((labels == 0) | (labels == 1)).all():
            outputs[name] = labels
            continue
        classes = np.unique(labels)
        if len(classes) > 2 and (len(classes) > _MOST_CLASSES or (classes % 1).any()):
            raise ConditioningError(
                f"{name!r} has {len(classes)} different values, and {title(circuit)} "
                "learns classes. "
                "For quantities use lms, or nearest-neighbour with output=continuous."
            )
        outputs |= {
            f"{name}={own:g}": 1.0 * (labels == own) for own in classes[len(classes) == 2 :]
        }
    if patterns is task.patterns and tuple(outputs) == task.outputs:
        return task, notes
    labels = np.stack(list(outputs.values()), axis=2)
    details = {
        "name": task.name,
        "features": task.features,
        "outputs": list(outputs),
        "rows": task.rows.tolist(),
    }
    return Task(patterns, labels, solutions=solutions, shown=task.shown, **details), notes


def sequences(task: Task, order: str, coding: str) -> NDArray[np.int32]:
    """The patterns in order, as [subject, position]. Those that a subject is not shown come last.

    Least-correct order ranks by |F|^2 / (F . W)^2, with F in the learner's own coding (2.6).
    """
    if order not in ORDERS:
        raise unknown("order", order, ORDERS)
    patterns = task.patterns
    ranks = np.arange(len(patterns), dtype=float)[None]
    if order == "numeric":
        ranks[0, np.lexsort(patterns.T[::-1])] = ranks[0].copy()
    elif order in ERROR_DRIVEN:
        solutions = _solutions(task, order)
        lengths = 1 + ((patterns if coding == "classical" else 2 * patterns - 1) ** 2).sum(axis=1)
        margins = (solutions[:, :1] + solutions[:, 1:] @ patterns.T) ** 2 / lengths
        ranks = np.round(margins / margins.max(), 14) * (1 if order == "least-correct" else -1)
    return np.argsort(np.where(task.shown, ranks, np.inf), kind="stable").astype(np.int32)


def _solutions(task: Task, order: str) -> Array:
    if task.solutions is not None:
        return task.solutions
    from conditioning.design.separability import separate

    if len(task.outputs) > 1:
        raise ConditioningError(f"{order} order needs a task with one output. Use shuffle-cycle.")
    found = []
    for labels in task.labels:
        weights, witnesses = separate(task.patterns, labels[:, 0])
        if weights is None:
            raise ConditioningError(
                f"{order} order ranks patterns by their distance from a plane between the classes, "
                f"and there is none for {task.in_words(witnesses)}. Use shuffle-cycle."
            )
        found.append(weights)
    return np.array(found)
