"""Compiles a rule's step behind the one signature that the engine's loop calls.

The loop hands a step a table that says where each of its arrays lies. A small adapter turns the
table back into named arrays, so one compiled loop serves every circuit and every user's rule.
"""

import inspect
import types as python
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core.compiler import Compiler
from numba.core.errors import NumbaError
from numba.extending import intrinsic
from numpy.typing import NDArray

from conditioning.compiling import announced
from conditioning.errors import ConditioningError

#: How a step sees an argument: "r" or "w" and the number of axes, or this for a list of indices.
INDICES = "i1"


class Step(NamedTuple):
    address: int
    code: object  # Keeps the machine code alive.


def describe(arrays: Sequence[NDArray[Any]]) -> NDArray[np.int64]:
    """The table for these arrays: each one's address and then its shape.

    A list of indices changes length as the engine runs, so it keeps its length in its first place.
    """
    words = [
        word for array in arrays for word in (array.__array_interface__["data"][0], *array.shape)
    ]
    return np.array([*words, 0], np.int64)


@intrinsic(prefer_literal=True)
def _arrays(_: Any, table: Any, kinds: Any) -> Any:
    """The arrays that `describe` described. They own nothing, so they cost no reference counts."""
    listed = kinds.literal_value.split()
    arrays = [
        types.Array(
            types.int64 if kind == INDICES else types.float64, int(kind[1:]), "C", kind[0] != "w"
        )
        for kind in listed
    ]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def number(value: int) -> Any:
            return context.get_constant(types.intp, value)

        views, position = [], 0
        for kind, array in zip(listed, arrays, strict=True):
            address, *shape = (
                builder.load(builder.gep(arguments[0], [number(position + offset)]))
                for offset in range(1 + array.ndim)
            )
            position += 1 + array.ndim
            view = context.make_array(array)(context, builder)
            data = builder.inttoptr(address, view.data.type)
            if kind == INDICES:
                shape, data = [builder.load(data)], builder.gep(data, [number(1)])
            strides = [number(8)]
            for size in reversed(shape[1:]):
                strides.insert(0, builder.mul(strides[0], size))
            context.populate_array(
                view, data=data, shape=shape, strides=strides, itemsize=number(8), meminfo=None
            )
            views.append(view._getvalue())
        return context.make_tuple(builder, signature.return_type, views)

    return types.BaseTuple.from_types(arrays)(table, kinds), generate


class _Disjoint(Compiler):  # type: ignore[misc]
    """Promises that no array which a step writes overlaps another, so its loops need not check."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


_STEP: Any = None
_KINDS = ""


def _adapter(table: Any) -> int:
    """The pattern for each step's adapter, which gets its own `_STEP` and `_KINDS`."""
    try:
        _STEP(*_arrays(table, _KINDS))
    except Exception:
        return 1
    return 0


@cache
def compile_step(function: Callable[..., None], kinds: str, check_bounds: bool) -> Step:
    step = numba.njit(
        function, error_model="numpy", boundscheck=check_bounds, pipeline_class=_Disjoint
    )
    names = {"__name__": __name__, "_arrays": _arrays, "_STEP": step, "_KINDS": kinds}
    adapter = python.FunctionType(_adapter.__code__, names)
    fingerprint = code_digest(function, (kinds, check_bounds, numba.config.BOUNDSCHECK))
    adapter.__qualname__ = f"{function.__name__}_{fingerprint}"
    signature = types.int64(types.CPointer(types.int64))
    try:
        with announced():
            code = numba.cfunc(signature, cache=bool(fingerprint), error_model="numpy")(adapter)
    except NumbaError as error:
        raise ConditioningError(
            f"numba cannot compile {function.__qualname__}. A step may change only its own "
            f"output, its Trace variables and, in learn, its Learned ones. Numba says:\n{error}"
        ) from None
    return Step(code.address, code)


def code_digest(function: Callable[..., None], options: object) -> str:
    """Names the step's entry in the disk cache after everything that its code depends on.

    Numba alone would miss an edit to any file but this one. The result is empty, and the step is
    not cached, where that cannot be told: in a notebook, or with values from outside the step.
    """
    digest = blake2b(
        repr((function.__module__, function.__qualname__, options)).encode(), digest_size=8
    )
    waiting, seen = [function], {function}
    while waiting:
        current = waiting.pop()
        source = Path(current.__code__.co_filename)
        if current.__closure__ or not source.is_file():
            return ""
        # The file may have been edited since it was imported, so the running code counts too.
        digest.update(source.read_bytes() + current.__code__.co_code)
        digest.update(
            repr([c for c in current.__code__.co_consts if not inspect.iscode(c)]).encode()
        )
        for name in current.__code__.co_names:
            used = current.__globals__.get(name)
            used = getattr(used, "py_func", used)
            if inspect.isfunction(used):
                waiting += {used} - seen
                seen.add(used)
            elif inspect.ismodule(used):
                if used.__name__.partition(".")[0] not in ("math", "numpy", "numba"):
                    return ""
            elif isinstance(used, int | float | str | None):
                digest.update(repr(used).encode())
            else:
                return ""
    return digest.hexdigest()
