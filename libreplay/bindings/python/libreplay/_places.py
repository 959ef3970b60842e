"""Which code is the game's own, and what its functions are called."""

from __future__ import annotations

import ast
import linecache
import os
import warnings
from functools import lru_cache
from types import CodeType

_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_NUMERIC_PACKAGES = ("numpy", "scipy")


@lru_cache(maxsize=None)
def game_file(name: str) -> str | None:
    """The absolute path of a code object's file. None for the code of Python, NumPy or Replay."""
    if name.startswith("<"):
        return None
    path = os.path.realpath(name)
    if os.path.dirname(path) == os.path.dirname(os.path.realpath(__file__)):
        return None
    parts = path.split(os.sep)
    for folder, package in zip(parts, parts[1:]):
        if folder in _PACKAGE_FOLDERS:  # A game's engine may well be an installed package.
            return None if package in _NUMERIC_PACKAGES else os.path.abspath(name)
    is_pythons = path.startswith(os.path.dirname(os.path.realpath(ast.__file__)) + os.sep)
    return None if is_pythons else os.path.abspath(name)


@lru_cache(maxsize=None)
def syntax_of(file: str) -> ast.Module | None:
    """None if the source cannot be read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            lines = linecache.getlines(file)
            return ast.parse("".join(lines)) if lines else None
    except (SyntaxError, ValueError, RecursionError):
        return None


def function_name(code: CodeType) -> str:
    """Such as `Unit.move`. A lambda or a comprehension has the name of the function around it."""
    name = getattr(code, "co_qualname", None) or _qualified_name(code)
    return ".".join(part for part in name.split(".") if not part.startswith("<")) or "<module>"


def _qualified_name(code: CodeType) -> str:
    """Before Python 3.11, only the source tells a function's class."""
    tree = syntax_of(code.co_filename) if code.co_name != "<module>" else None
    if tree is None:
        return code.co_name
    return ".".join(name for name, first, last in _definitions_in(tree)
                    if first <= code.co_firstlineno <= last)


@lru_cache(maxsize=None)
def _definitions_in(tree: ast.Module) -> list[tuple[str, int, int]]:
    """The name, first line and last line of each class and function. Outer ones come first."""
    return [(node.name, min([node.lineno] + [each.lineno for each in node.decorator_list]),
             node.end_lineno or node.lineno) for node in ast.walk(tree)
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))]
