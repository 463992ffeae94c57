"""Names for the kinds of array that pass between modules."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Solver: TypeAlias = Callable[[Floats], Floats]  # a matrix, or its inverse, times some columns
FilePath: TypeAlias = str | os.PathLike[str]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
