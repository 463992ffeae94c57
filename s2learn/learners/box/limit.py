"""`allowed`: a text or a function that says where asks may go."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Callable
from difflib import get_close_matches
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from s2learn._types import Array, Floats
from s2learn.learners.box.axes import Axis
from s2learn.learners.box.choice import Choice

MAX_LENGTH = 5000
MAX_DEPTH = 100
FUNCTION = {"function": True}  # stands for any function in a journal

OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
}
MISTAKEN: dict[type, str] = {
    ast.BitAnd: "and for &",
    ast.BitOr: "or for |",
    ast.BitXor: "** for ^",
    ast.Invert: "not for ~",
}
QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`""")


class TextLimit:
    """Arithmetic and comparisons over the axes.

    Python's parser reads the text, but nothing is run: this class works out each node of the tree,
    and knows no calls, attributes or subscripts. All numbers are floats, so none can grow large.
    """

    def __init__(self, text: str, axes: dict[str, Axis]) -> None:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"allowed has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
        self._axes = axes
        self._aliases = {unicodedata.normalize("NFKC", name): name for name in axes}
        self._tree = self._parse(text)
        self(np.zeros((0, len(axes))))  # meets every fault, since no part is ever skipped

    def _parse(self, text: str) -> ast.expr:
        def alias(found: re.Match[str]) -> str:
            if found[1]:
                return found[1]
            stand_in = f"_axis_{len(self._aliases)}"
            self._aliases[stand_in] = found[2]
            return f" {stand_in} "

        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(f"({QUOTED.sub(alias, text)}\n)", mode="eval").body
            level: list[ast.AST] = [tree]
            for _ in range(MAX_DEPTH):
                level = [child for node in level for child in ast.iter_child_nodes(node)]
        except (RecursionError, MemoryError):
            level = [ast.AST()]
        except (SyntaxError, ValueError) as error:
            raise ValueError(
                f"allowed cannot be read ({getattr(error, 'msg', error)}): {text!r:.200}; write it "
                "like 'a * b <= 40 and c == 1', with `backticks` round a name that is not one word"
            ) from None
        if level:
            raise ValueError(f"allowed is nested more than {MAX_DEPTH} deep")
        return tree

    def __call__(self, items: Floats) -> Array:
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._truth(self._tree, items), len(items)).copy()

    def _truth(self, node: ast.expr, items: Floats) -> Any:
        match node:
            case ast.BoolOp(op, values):
                return reduce(OPERATORS[type(op)], [self._truth(part, items) for part in values])
            case ast.UnaryOp(ast.Not(), operand):
                return ~self._truth(operand, items)
            case ast.Compare(left, ops, rights):
                steps = zip(ops, pairwise([left, *rights]), strict=True)
                return reduce(
                    np.logical_and, [self._compare(op, *pair, items) for op, pair in steps]
                )
        value = self._number(node, items)
        if isinstance(axis := self._axis(node), Choice) and set(axis.options) <= {False, True}:
            return value != 0
        raise ValueError(f"allowed must be a comparison, which {self._shown(node)} is not")

    def _compare(self, op: ast.cmpop, left: ast.expr, right: ast.expr, items: Floats) -> Any:
        match op, right:
            case ast.In() | ast.NotIn(), ast.Tuple(listed) | ast.List(listed) | ast.Set(listed) if (
                listed
            ):
                hits = [self._compare(ast.Eq(), left, each, items) for each in listed]
                return reduce(np.logical_or, hits) ^ isinstance(op, ast.NotIn)
        if type(op) not in OPERATORS:
            raise self._refusal(ast.Compare(left, [op], [right]))
        if isinstance(op, ast.Eq | ast.NotEq):
            for one, other in ((left, right), (right, left)):
                if isinstance(axis := self._axis(one), Choice) and isinstance(other, ast.Constant):
                    code = axis.code_of(other.value, f"in allowed, {self._name(one)}")
                    return OPERATORS[type(op)](self._column(one, items), code)
            axes = [self._axis(left), self._axis(right)]
            if isinstance(axes[0], Choice) and isinstance(axes[1], Choice):
                first = axes[0].typed(self._column(left, items)).astype(object)
                return OPERATORS[type(op)](first, axes[1].typed(self._column(right, items)))
        return OPERATORS[type(op)](self._number(left, items), self._number(right, items))

    def _number(self, node: ast.expr, items: Floats) -> Any:
        match node:
            case ast.Constant(int() | float() as value):
                return np.float64(min(value, 1e308))
            case ast.Name() if axis := self._axis(node):
                if isinstance(axis, Choice) and any(isinstance(o, str) for o in axis.options):
                    raise ValueError(
                        f"in allowed, {self._name(node)} is {axis.describe()}, which can only be "
                        "compared with an option in quotes, by ==, != or in"
                    )
                return axis.typed(self._column(node, items)).astype(float)
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._number(left, items), self._number(right, items))
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._number(operand, items))
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return self._truth(node, items) * 1.0  # so that conditions can be counted
        raise self._refusal(node)

    def _name(self, node: ast.expr) -> str:
        assert isinstance(node, ast.Name)
        name = self._aliases.get(node.id, node.id)
        if name not in self._axes:
            near = get_close_matches(name, self._axes, 1)
            raise ValueError(
                f"allowed names {name!r}, which is not one of the axes {list(self._axes)}"
                + (f"; did you mean {near[0]!r}?" if near else "; an option needs quotes")
            )
        return name

    def _axis(self, node: ast.expr) -> Axis | None:
        return self._axes[self._name(node)] if isinstance(node, ast.Name) else None

    def _column(self, node: ast.expr, items: Floats) -> Floats:
        return items[:, list(self._axes).index(self._name(node))]

    def _shown(self, node: ast.AST) -> str:
        text = re.sub(r"_axis_\d+", lambda m: self._aliases.get(m[0], m[0]), ast.unparse(node))
        return f"{text!r:.80}"

    def _refusal(self, node: ast.AST) -> ValueError:
        if instead := MISTAKEN.get(type(getattr(node, "op", None))):
            return ValueError(f"allowed cannot use {self._shown(node)}: write {instead}")
        return ValueError(
            f"allowed cannot use {self._shown(node)}: it may have numbers, the axes' names, "
            "+ - * / // % **, comparisons, in, and, or and not, but no calls or attributes; for "
            "anything else, pass a function"
        )


class FunctionLimit:
    """The user's function of points, in the form that `ask` returns."""

    def __init__(self, function: Callable[[Any], Any], present: Callable[[Floats], Any]) -> None:
        self._function = function
        self._present = present

    def __call__(self, items: Floats) -> Array:
        try:
            result = np.array(self._function(self._present(items)))
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise ValueError(
                f"allowed failed with {error!r}; it gets many points at once, in the form that ask "
                "returns, so join its conditions with & and |"
            ) from error
        if result.dtype != bool or result.shape != (len(items),):
            raise ValueError(
                f"allowed must return one True or False for each of the {len(items):,} points that "
                f"it gets, not {result.dtype} in shape {result.shape}"
            )
        return result


def absent_function(points: Any) -> Any:
    """Stands in for a function that a journal could not keep."""
    raise ValueError(
        "this campaign's limit is a function, which a journal cannot keep; pass it again in "
        "Python, as in s2learn.load(journal, allowed=function)"
    )
