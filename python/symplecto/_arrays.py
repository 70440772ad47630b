"""From whatever users hold to the arrays that the native module takes."""

import io
import operator
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native

Array: TypeAlias = NDArray[Any]
States: TypeAlias = Any
"""An array-like whose last axis has the positions and then the momenta, or a data frame that names them."""


def columns(frame: Any) -> dict[str, Any] | None:
    """The columns of a data frame, a structured array or a mapping. Anything else has none."""
    if isinstance(frame, np.ndarray):
        names = frame.dtype.names
    else:
        names = frame.keys() if isinstance(frame, Mapping) else getattr(frame, "columns", None)
    if names is None or not any(isinstance(name, str) for name in names):
        return None
    if any(getattr(getattr(frame, "index", None), "names", ())):
        # pandas keeps times and ids in its index.
        frame = frame.reset_index(drop=set(frame.index.names) <= set(names))
        names = frame.columns
    return {str(name): frame[name] for name in names}


def table(named: Mapping[str, Any], rows: int | None = None) -> bytes:
    """Columns as a `.npy` file, so that the reader of files decides what they mean."""

    def plain(column: Any) -> Array:
        values = np.asarray(column)
        if values.ndim != 1:
            raise ValueError(f"each column must have one axis and its own name, but one has the shape {values.shape}")
        values = values[:rows]
        if values.dtype.kind in "Mm":
            return (values - values[:1]) / np.timedelta64(1, "s")
        if values.dtype.kind == "f":
            return numbers(column)[:rows]
        return np.array([str(text).encode() for text in values], "S") if values.dtype.kind in "OTU" else values

    file = io.BytesIO()
    np.save(file, np.rec.fromarrays([plain(column) for column in named.values()], names=list(named)))
    return file.getvalue()


def state_names(named: Mapping[str, Any], preferred: Sequence[str] | None = None) -> Sequence[str]:
    """The columns that hold the positions, and then the momenta."""
    if preferred and set(preferred) <= set(named):
        return preferred
    names = _native.state_names(table(named, rows=1), list(preferred or ()))
    if not set(names) <= set(named):
        raise ValueError(f"the states need the columns {names}, but there are {list(named)}")
    return names


def numbers(values: Any) -> Array:
    """Any real array-like, as it is laid out. A masked value is NaN."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiuO" or values is None:
        raise TypeError(f"expected real numbers, not {type(values).__name__} of {array.dtype}")
    if np.ma.is_masked(values):
        return values.astype(float).filled(np.nan)
    return array.astype(float) if array.dtype.kind == "O" else array


def states(z: States, width: int | None = None, names: Sequence[str] | None = None) -> Array:
    """States as they are laid out, with `width` numbers each or else any even number."""
    if (named := columns(z)) is not None:
        z = np.stack([numbers(named[name]) for name in state_names(named, names)], axis=-1)
    array = numbers(z)
    found = array.shape[-1] if array.ndim else 0
    if found != (width or found) or found % 2 or not found:
        raise ValueError(
            f"the last axis must have the positions and then the momenta, {width or 'an even count of'} numbers, "
            f"but the shape is {array.shape}"
        )
    return array


def contiguous(array: Any, dtype: DTypeLike = np.float64) -> Array:
    """The same array if the native module can read it, and otherwise a copy."""
    return np.require(array, dtype, ["C", "A", "E"])


def whole(name: str, value: Any, least: int = 0) -> int:
    """An integer argument. A float that is a whole number, such as 1e6, counts as one."""
    try:
        number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number < 2**63:
        raise ValueError(f"{name} must be from {least} to 2**63 - 1, not {number}")
    return number


def optional(name: str, value: Any, least: int = 0) -> int | None:
    """The same, or None."""
    return None if value is None else whole(name, value, least)
