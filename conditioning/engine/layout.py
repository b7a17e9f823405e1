"""Where each variable of a circuit lies in the state, an array of [row, subject]."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from conditioning.circuit.axes import Axis, Growing, Product
from conditioning.circuit.parameters import check_bounds
from conditioning.circuit.part import Part
from conditioning.circuit.values import as_array, leaves, looked_up, numbers
from conditioning.circuit.wiring import Wiring
from conditioning.engine.memory import require_memory
from conditioning.engine.vocabulary import Vocabulary
from conditioning.errors import ConditioningError, at
from conditioning.rules.rule import Array, Learned, Named, Parameter, Scratch, State, Trace, Unit

FIRST_CAPACITY = 2


class Block(NamedTuple):
    """A variable's rows."""

    start: int
    axes: tuple[Axis, ...]
    shape: tuple[int, ...]

    @property
    def rows(self) -> range:
        return range(self.start, self.start + math.prod(self.shape))

    def of(self, state: Array) -> Array:
        return state[self.start : self.rows.stop].reshape(*self.shape, state.shape[1])


class Layout:
    """Rows run: the frame, ports, activities, parameters, traces, and what is learned.

    A block's key is "dt", a sense, an `Inlet`, or a part's name with a variable's.
    """

    def __init__(
        self, wiring: Wiring, vocabulary: Vocabulary, capacities: Mapping[str, int] | None = None
    ) -> None:
        self.wiring, self.vocabulary = wiring, vocabulary
        self.blocks: dict[Hashable, Block] = {}
        #: How far each subject's own first values may lie from `initial`, which fills this in.
        self.scattered: dict[Hashable, Array] = {}
        self.size = 0
        parts = list(wiring.parts.values())
        self.counters = {
            part.name: part.rule.grows
            for part in parts
            if issubclass(part.rule, Unit) and part.rule.grows
        }
        if capacities is None:
            check_bounds(wiring)
            capacities = {node: self._first_capacity(node) for node in self.counters}
        self.capacities = capacities

        self._add("dt", ())
        self._add("cues", ("cues",))
        self._add("us", ("us",))
        for part in parts:
            if part.senses:
                self._add(part.senses, (part.axes["units"],))
        self.senses = ["cues", "us", *{part.senses for part in parts if part.senses}]
        self.frame_rows = self.size
        for part in parts:
            for port in part.ports:
                self._add(inlet := part.inlet(port), inlet.axes)
        first_activity = self.size
        for part in parts:
            if part.senses:
                self.blocks[part.name, "activity"] = self.blocks[part.senses]
            elif part.source is None:
                self._add((part.name, "activity"), (part.axes["units"],))
                self._check_first_unit(part)
        self._add_variables(Scratch)
        self.activities = slice(first_activity, self.size)
        self._add_variables(Parameter)
        self.first_trace = self.size
        self._add_variables(Trace)
        for part in parts:
            if part.delayed:
                self._add((part.name, "previous"), (part.axes["source"],))
            if any("random" in arguments for arguments in part.rule.arguments.values()):
                self._add((part.name, "random"), (2,))
        self.first_learned = self.size
        self._add_variables(Learned)
        require_memory(8 * 6 * self.size, "this circuit", "Use fewer stimuli or smaller layers.")

    def _add(self, key: Hashable, axes: tuple[Axis, ...]) -> None:
        if key not in self.blocks:
            self.blocks[key] = block = Block(self.size, axes, tuple(map(self._length, axes)))
            self.size = block.rows.stop

    def _add_variables(self, kind: type[Parameter | State | Scratch]) -> None:
        for part in self.wiring.parts.values():
            for name, declared in part.rule.variables.items():
                if isinstance(declared, kind):
                    with at(part.name):
                        self._add((part.name, name), part.axes_of(declared.shape))

    def _check_first_unit(self, node: Part) -> None:
        """A rule for a set number of units, with nothing kept for each, may count on the first."""
        rule = node.rule
        if (
            not self.blocks[node.name, "activity"].rows
            and isinstance(getattr(rule, "units", None), int)
            and not any("units" in str(own.shape) for own in rule.variables.values())
        ):
            raise ConditioningError(
                f"{node.name}: with these stimuli it has no units, and {rule.name!r} needs one. "
                "Add a cue, or give the node another size."
            )

    def _first_capacity(self, node: str) -> int:
        with at(f"{node}: {self.counters[node]}"):
            counts = numbers(self.wiring.parts[node].attributes.get(self.counters[node], 0))
            if not np.all((counts >= 0) & (counts <= 10**9) & (counts == np.floor(counts))):
                raise ConditioningError("this counts units, so it must be a whole number.")
        return int(counts.max()) + FIRST_CAPACITY

    def _length(self, axis: Axis) -> int:
        if isinstance(axis, Growing):
            return self.capacities[axis.node]
        if isinstance(axis, Product):
            return math.prod(map(self._length, axis.factors))
        return axis if isinstance(axis, int) else len(self.labels(axis))

    def labels(self, axis: Axis) -> Sequence[str]:
        if isinstance(axis, str):
            names: Sequence[str] = getattr(self.vocabulary, axis)
            return names
        if isinstance(axis, Product):
            return [":".join(each) for each in product(*map(self.labels, axis.factors))]
        if isinstance(axis, Named):
            return axis.labels
        return [str(unit + 1) for unit in range(self._length(axis))]

    def grown(self, capacities: Mapping[str, int]) -> "Layout":
        return Layout(self.wiring, self.vocabulary, capacities)

    @cached_property
    def initial(self) -> dict[Hashable, Array]:
        """The first value of each parameter and state variable, with subjects on the last axis."""
        values: dict[Hashable, Array] = {}
        for part in self.wiring.parts.values():
            for name, declared in part.rule.variables.items():
                if isinstance(declared, Parameter):
                    values[part.name, name] = self._value(part, name, np.array([declared.default]))
            for name, declared in part.rule.variables.items():
                if isinstance(declared, State):
                    start = declared.start
                    default = (
                        values[part.name, start] if isinstance(start, str) else np.array([start])
                    )
                    spare = len(declared.shape) + 1 - default.ndim
                    default = default.reshape(*default.shape[:-1], *[1] * spare, default.shape[-1])
                    values[part.name, name] = self._value(part, name, default)
                    if declared.spread and (spread := values[part.name, declared.spread]).any():
                        unset = np.isnan(self._value(part, name, np.array([np.nan])))
                        self.scattered[part.name, name] = spread * unset
            if part.delayed:
                values[part.name, "previous"] = self._value(part, "previous", np.zeros(1))
        return values

    def _value(self, part: Part, name: str, default: Array) -> Array:
        if name not in part.attributes:
            return default
        written = part.attributes[name]
        with at(written if isinstance(written, str) else f"{part.name}: {name}"):
            value = looked_up(written, self.wiring.parameters)
            axes = [self.labels(axis) for axis in self.blocks[part.name, name].axes]
            if not isinstance(part.rule.variables.get(name), Parameter) and not all(
                np.isfinite(numbers(leaf)).all() for leaf in leaves(value)
            ):
                raise ConditioningError("every value must be a finite number.")
            return as_array(value, axes, default)

    @cached_property
    def draws(self) -> bool:
        """Whether chance gives subjects different first values, or has a part in some step."""
        stochastic = any((name, "random") in self.blocks for name in self.wiring.parts)
        return bool(self.initial and self.scattered) or stochastic

    def names(self, key: Hashable) -> list[str]:
        """A name for each row of a block, which does not depend on the other rows."""
        return [repr(each) for each in product(*map(self.labels, self.blocks[key].axes))]

    def check_cohort(self, subjects: int) -> None:
        """Refuse lists of values that do not have one for each subject."""
        for part in self.wiring.parts.values():
            for name, written in part.attributes.items():
                value = self.initial.get((part.name, name))
                if value is not None and value.shape[-1] not in (1, subjects):
                    raise ConditioningError(
                        f"{written if isinstance(written, str) else name} has {value.shape[-1]} "
                        f"values, but subjects = {subjects}. Give one value for each subject."
                    )

    @cached_property
    def rows(self) -> dict[str, dict[str, int]]:
        """The row of each stimulus, for each sense that the frame's rows hold."""
        return {
            sense: dict(zip(self.labels(block.axes[0]), block.rows, strict=True))
            for sense in self.senses
            for block in [self.blocks[sense]]
        }
