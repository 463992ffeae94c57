"""The verbs that every stream sampler has."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from s2learn import _core
from s2learn._labels import NO_ANSWER, Classes, Column, Label
from s2learn._locked import Locked
from s2learn._types import Array, Floats, Ints
from s2learn.graphs.nodes import NodeIndex
from s2learn.graphs.spectrum import SpectralBasis


class StreamSampler(Locked):
    """Predicts each node's label as it arrives, and says whether to pay for the true one."""

    def __init__(
        self, nodes: Array, features: Floats, core: "_core._Sampler", classes: Classes
    ) -> None:
        super().__init__()
        self._index = NodeIndex(nodes)
        self._features = np.ascontiguousarray(features)  # in the precision that the core takes
        self._core = core
        self._classes = classes

    def _encode(self, labels: Column) -> Ints:
        codes, self._classes = self._classes.encode(labels)
        return codes

    def _tell(self, position: int, code: int) -> None:
        self._core.tell(self._features, position, code)

    def _run(self, positions: Ints, codes: Ints) -> tuple[Ints, Array]:
        return self._core.run(self._features, positions, codes)

    def _release(self, position: int) -> None:
        """Take back an ask whose label never came."""

    def observe(self, node: Any) -> tuple[Label | None, bool]:
        """Return the node's predicted label, and whether to ask for the true one."""
        position = self._index.position(node)
        with self.lock:
            code, ask = self._core.observe(self._features, position)
        return None if code == NO_ANSWER else self._classes.labels[code], ask

    def tell(self, node: Any, label: Any) -> Self:
        """Give a node's true label, now or after other nodes. `None` or NaN teaches nothing."""
        position = self._index.position(node)
        with self.lock:
            self._tell(position, self._encode([label])[0])
        return self

    def run(self, nodes: Any, oracle: Any) -> pd.DataFrame:
        """Observe each of `nodes` in turn, telling the sampler the labels that it asks for.

        `oracle` is a function of a node or, far faster, all nodes' labels: a Series or dict by
        node, or an array if the nodes are 0…n−1. Returns `node`, `prediction` and `queried`.
        """
        positions = self._index.positions(nodes)
        ids = self._index.nodes[positions]
        if callable(oracle) and not isinstance(oracle, Mapping):
            predictions, queried = self._run_slowly(positions, oracle)
        else:
            with self.lock:
                codes = self._encode(self._index.all_labels(oracle))
                predictions, queried = self._run(positions, codes)
        labels = self._classes.decode(predictions)
        column = pd.Series(labels, dtype=object) if labels.dtype == object else labels
        return pd.DataFrame({"node": ids, "prediction": column, "queried": queried}, copy=False)

    def _run_slowly(self, positions: Ints, oracle: Any) -> tuple[Ints, Array]:
        predictions = np.empty(len(positions), dtype=np.int32)
        queried = np.empty(len(positions), dtype=bool)
        for step, node in enumerate(self._index.nodes[positions].tolist()):
            with self.lock:
                predictions[step], queried[step] = self._core.observe(
                    self._features, positions[step]
                )
            if queried[step]:
                try:
                    self.tell(node, oracle(node))
                except BaseException:
                    self._release(positions[step])
                    raise
        return predictions, queried

    def predict(self, nodes: Any = None) -> Array:
        """The current model's label for each of `nodes`, by default all in the graph's order."""
        positions = self._index.positions(self._index.nodes if nodes is None else nodes)
        with self.lock:
            return self._classes.decode(self._core.predict(self._features, positions))


def is_basis(value: Any) -> bool:
    return hasattr(value, "vectors") and not isinstance(value, pd.DataFrame)


def checked_basis(basis: Any) -> SpectralBasis:
    values, vectors = np.asarray(basis.values, dtype=float), np.asarray(basis.vectors, dtype=float)
    nodes = basis.nodes
    if not isinstance(nodes, np.ndarray):
        nodes = pd.Index(list(nodes), tupleize_cols=False).to_numpy()
    if values.ndim != 1 or vectors.shape != (len(nodes), len(values)) or not vectors.size:
        raise ValueError(
            f"a basis of {len(nodes)} nodes and {values.size} values needs vectors of that shape, "
            f"not {vectors.shape}"
        )
    if not (np.isfinite(values).all() and np.isfinite(vectors).all()):
        raise ValueError("the basis holds NaN or infinite numbers")
    if values.min() < -1e-8 * max(values.max(), 1):
        raise ValueError(f"the basis has the negative eigenvalue {values.min():g}")
    return SpectralBasis(values, vectors, nodes)
