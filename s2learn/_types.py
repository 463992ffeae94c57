"""Names for the kinds of array that pass between modules."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
FilePath: TypeAlias = str | os.PathLike[str]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
