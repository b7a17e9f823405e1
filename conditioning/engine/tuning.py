"""A machine whose lanes take new parameter values without the circuit being laid out again.

The circuit is laid out once with marks in place of its open parameters: a list of values in which
parameter k differs from the first place in place k + 1 alone. That shows which rows it reaches.
"""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from conditioning import chance
from conditioning.engine.layout import Layout
from conditioning.engine.machine import Machine
from conditioning.rules.rule import Array


def marks(lowest: Array, highest: Array) -> Array:
    """The list for each open parameter, as [parameter, place]."""
    return np.where(np.eye(len(lowest), len(lowest) + 1, 1), highest[:, None], lowest[:, None])


def owners(value: Array) -> NDArray[np.int64]:
    """The open parameter behind each entry of a marked value, or -1."""
    differs = value != value[..., :1]
    found: NDArray[np.int64] = differs.argmax(axis=-1) - 1
    return found


class Tuned(Machine):
    def _allocate(self, layout: Layout) -> None:
        super()._allocate(layout)
        owner = np.full((layout.size, 1), -1)
        for key, value in layout.initial.items():
            layout.blocks[key].of(owner)[..., 0] = owners(value)
        self._rows = np.flatnonzero(owner >= 0)
        self._owners = owner[self._rows, 0]
        self._blank: Array | None = None

    def tune(
        self, subjects: NDArray[np.int64], stream: tuple[str | int, ...], values: Array
    ) -> None:
        """Start each of these subjects afresh under each set of `values`, [parameter, set]."""
        self._numbers, self._values = subjects, values
        self.admit(range(0), stream)

    def _fill(self) -> None:
        if self._blank is None:
            super()._fill()
            self._blank = None if self.layout.draws else self.state.copy()
            return
        self.state[:] = self._blank
        by_subject = self.state.reshape(len(self.state), len(self._numbers), -1)
        by_subject[self._rows] = self._values[self._owners, None]

    def _own(self, value: Array) -> Array:
        if value.shape[-1] == 1:
            return value
        owner = owners(value)
        lanes = np.tile(self._values, len(self._numbers))
        return np.where(owner[..., None] < 0, value[..., :1], lanes[owner])

    def _keys(self, purpose: str) -> chance.Keys:
        keys = chance.keys(range(self._numbers.max() + 1), *self._stream, purpose)
        return keys[self._numbers].repeat(self._values.shape[1])

    def as_set(self) -> Layout:
        """The layout with each lane's parameters as one subject's, for a diagnosis."""
        layout = copy(self.layout)
        layout.initial = {key: layout.blocks[key].of(self.state) for key in layout.initial}
        return layout
