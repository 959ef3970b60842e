"""What each line of a game's source can store, and how to read that from a running frame."""

from __future__ import annotations

import ast
import operator
import re
from functools import cached_property, lru_cache
from types import ModuleType
from typing import Any, Callable, Iterator, NamedTuple

from ._peek import SCALARS, UNKNOWN, attribute, is_numpy, is_plain, item
from ._places import syntax_of

Reader = Callable[[Any, Any], Any]
"""Gives an expression's value from a frame's locals and globals, or UNKNOWN. It has no effects."""

_CHANGE_THEIR_OBJECT = frozenset("""
    add append appendleft clear difference_update discard extend extendleft fill insert
    intersection_update move_to_end pop popitem popleft remove reverse rotate setdefault sort
    subtract symmetric_difference_update update""".split())
_CHANGE_THEIR_ARGUMENT = frozenset("""
    at copyto delattr heapify heappop heappush heappushpop heapreplace insort insort_left
    insort_right put putmask shuffle""".split())
_CHANGE_NOTHING = frozenset("""
    abs bool dict divmod enumerate float frozenset getattr hasattr int isinstance len list max min
    note pow print range reversed round set sorted str sum super tuple type zip""".split())
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod,
    ast.FloorDiv: operator.floordiv, ast.BitAnd: operator.and_, ast.BitOr: operator.or_,
    ast.BitXor: operator.xor, ast.RShift: operator.rshift}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Target(NamedTuple):
    """An attribute or an item that is stored to, or an object that is changed in place."""

    name: str
    owner_name: str
    words: frozenset[str]
    owner: Reader
    key: Reader | None = None
    read: Callable[[Any, Any], Any] = item


class Call(NamedTuple):
    name: str
    """That of the object whose method is called, or else that of the function."""
    receiver: Reader
    function: str


class Statement:
    """A simple statement or the head of a compound one, with any others on the same line."""

    def __init__(self, first: int, last: int) -> None:
        self.first, self.last = first, last
        self.nodes: list[ast.AST] = []
        self.assigned: list[str] = []
        """The variables that have been stored to whenever it ends."""
        self.bound: list[str] = []
        """Those that it may store to on its way, as a loop does."""
        self.updated: list[str] = []
        """Those of `assigned` whose objects may change in place, as by `+=`."""
        self.targets: list[Target] = []
        self.calls: list[Call] = []
        self.loops = self.yields = self.returns = self.enters = False

    @cached_property
    def analysed(self) -> Statement:
        """Most statements never run in the traced tick, so this is put off until one does."""
        for node in self.nodes:
            self._add(node, is_certain=isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)))
        return self

    def _add(self, node: Any, is_certain: bool) -> None:
        if isinstance(node, ast.AnnAssign) and node.value is None:
            return
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.Name) and is_stored:
            names = self.assigned if is_certain else self.bound
            names += [node.id] * (node.id not in names)
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and is_stored:
            self.targets.append(_stored(node))
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Del):
            self.targets.append(_changed(node.value))
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            self.updated.append(node.target.id)
        elif isinstance(node, ast.Call):
            self._add_call(node)
        elif type(node).__name__ in ("MatchAs", "MatchStar") and vars(node)["name"]:
            self.bound.append(vars(node)["name"])
        self.loops |= isinstance(node, _COMPREHENSIONS)
        self.yields |= isinstance(node, (ast.Yield, ast.YieldFrom, ast.Await))
        self.returns |= isinstance(node, ast.Return)
        self.enters |= isinstance(node, ast.withitem)
        for child in _head_of(node):
            self._add(child, is_certain and not isinstance(node, (ast.NamedExpr, *_COMPREHENSIONS)))

    def _add_call(self, call: ast.Call) -> None:
        function = call.func
        holder = function.value if isinstance(function, ast.Attribute) else None
        name: str = getattr(function, "attr" if holder else "id", "")
        if (holder is None and name in _CHANGE_NOTHING) or getattr(holder, "id", "") == "math":
            return
        self.calls.append(Call(_source(holder or function), _receiver(function), name))
        if name in ("setattr", "__setattr__") and len(call.args) == 3:
            owner = _changed(call.args[0])
            self.targets.append(owner._replace(name=_source(call), key=_reader(call.args[1]),
                                               read=attribute))
        elif name in _CHANGE_THEIR_ARGUMENT and call.args:
            self.targets.append(_changed(call.args[0]))
        elif name in _CHANGE_THEIR_OBJECT and holder is not None:
            self.targets.append(_changed(holder))
        self.targets += [_changed(each.value) for each in call.keywords if each.arg == "out"]


@lru_cache(maxsize=None)
def statements_of(file: str) -> dict[int, Statement] | None:
    """By each of their lines. None if the source cannot be read."""
    tree = syntax_of(file)
    if tree is None:
        return None
    found: dict[int, Statement] = {}
    for node in _statements_in(tree):
        parts = [node] if not hasattr(node, "body") else list(_head_of(node))
        ends = [getattr(each, "end_lineno", 0) for part in parts
                for each in (part, *ast.iter_child_nodes(part))]
        first = getattr(node, "pattern", node).lineno
        statement = found.get(first) or Statement(first, first)
        statement.last = max(statement.last, *ends, first)
        statement.nodes.append(node)
        found.update(dict.fromkeys(range(first, statement.last + 1), statement))
    return found


def _is_statement(node: ast.AST) -> bool:
    return isinstance(node, (ast.stmt, ast.ExceptHandler)) or type(node).__name__ == "match_case"


def _statements_in(node: ast.AST) -> Iterator[Any]:
    for child in filter(_is_statement, ast.iter_child_nodes(node)):
        if not hasattr(child, "cases"):
            yield child
        yield from _statements_in(child)


def _head_of(node: ast.AST) -> Iterator[ast.AST]:
    return (child for child in ast.iter_child_nodes(node) if not _is_statement(child))


def _source(node: ast.AST) -> str:
    return ast.unparse(node)


def _changed(node: ast.expr) -> Target:
    name = _source(node)
    return Target(name, name, frozenset(re.findall(r"\w+", name)), _reader(node))


def _stored(node: ast.Attribute | ast.Subscript) -> Target:
    whole, owner = _changed(node), _changed(node.value)
    if isinstance(node, ast.Subscript):
        return Target(whole.name, owner.name, whole.words, owner.owner, _reader(node.slice))
    name = node.attr
    return Target(whole.name, owner.name, whole.words, owner.owner, lambda *_: name, attribute)


def _receiver(function: ast.expr) -> Reader:
    """It also finds the generator behind `random.random()`, and behind a bound method's alias."""
    whole = _reader(function)
    holder = _reader(function.value) if isinstance(function, ast.Attribute) else None

    def read(local: Any, shared: Any) -> Any:
        found = holder(local, shared) if holder else UNKNOWN
        method = whole(local, shared)
        kind = type(method).__name__
        if kind in ("method", "builtin_function_or_method"):
            return method.__self__
        return UNKNOWN if type(found) is ModuleType else found

    return read


def variable(name: str, local: Any, shared: Any) -> Any:
    return local[name] if name in local else shared.get(name, UNKNOWN)


def _reader(node: Any) -> Reader:
    if isinstance(node, ast.Name):
        name = node.id
        return lambda local, shared: local[name] if name in local else shared.get(name, UNKNOWN)
    if isinstance(node, ast.Constant):
        return lambda *_: node.value
    if isinstance(node, ast.Attribute):
        owner, name = _reader(node.value), node.attr
        return lambda local, shared: attribute(owner(local, shared), name)
    if isinstance(node, ast.Subscript):
        owner, key = _reader(node.value), _reader(node.slice)
        return lambda local, shared: item(owner(local, shared), key(local, shared))
    if isinstance(node, ast.Tuple):
        return _computed(lambda *parts: parts, node.elts, is_plain)
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _computed(_OPERATORS[type(node.op)], [node.left, node.right])
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return _computed(operator.neg, [node.operand])
    if isinstance(node, ast.JoinedStr):
        return _computed(lambda *parts: "".join(parts), node.values)
    if isinstance(node, ast.FormattedValue) and node.conversion < 0 and node.format_spec is None:
        return _computed(format, [node.value])
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("int", "str"):
        return _computed(int if _source(node.func) == "int" else str, node.args)
    return lambda *_: UNKNOWN


def _is_scalar(value: Any) -> bool:
    return type(value) in SCALARS or is_numpy(value, "number")


def _computed(function: Callable[..., Any], operands: list[ast.expr],
              accepts: Callable[[Any], bool] = _is_scalar) -> Reader:
    readers = [_reader(each) for each in operands]

    def read(local: Any, shared: Any) -> Any:
        values = [each(local, shared) for each in readers]
        try:
            return function(*values) if all(map(accepts, values)) else UNKNOWN
        except (ArithmeticError, TypeError, ValueError):
            return UNKNOWN

    return read
