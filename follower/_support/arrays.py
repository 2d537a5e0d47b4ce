"""Names for the kinds of array, and records that kernels share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Float32s = NDArray[np.float32]
Float64s = NDArray[np.float64]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]  # a structured array
Record = Any  # one of its elements, whose fields are attributes in a kernel


def fields(**kinds: Any) -> np.dtype[Any]:
    """The type of a record, whose fields are attributes in Python too."""
    return np.dtype((np.record, np.dtype(list(kinds.items()), align=True)))


def as_records(numbers: NamedTuple) -> Records:
    """A tuple of numbers as an array of one record, which a kernel takes as a single pointer."""
    kinds = {name: ("f8", np.shape(value)) for name, value in numbers._asdict().items()}
    return np.array([tuple(numbers)], fields(**kinds))
