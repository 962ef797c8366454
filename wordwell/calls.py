"""A call that does not fit a public function's signature gets our error, which says what does fit."""

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from wordwell.errors import WordwellError
from wordwell.schema import gensim_names

P = ParamSpec("P")
T = TypeVar("T")


def checked_call(function: Callable[P, T]) -> Callable[P, T]:
    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            return function(*arguments, **keywords)
        except TypeError:
            signature = inspect.signature(function)
            try:
                signature.bind(*arguments, **keywords)
            except TypeError as misfit:
                names = [name for name in signature.parameters if name != "self"]
                habits = sorted(keywords.keys() & gensim_names.OPTIONS.keys() - set(names))
                cause = f"{habits[0]}: {gensim_names.no_such_option(habits[0])}" if habits else misfit
                raise WordwellError(
                    "invalid_request", f"{function.__name__}({', '.join(names)}): {cause}."
                ) from None
            raise

    return call


def checked_calls(cls: type[T]) -> type[T]:
    """`checked_call` for each public method of a class, and those that it inherits."""
    for name, method in inspect.getmembers_static(cls, inspect.isfunction):
        if not name.startswith("_"):
            checked = checked_call(method)
            # By these names joblib finds a method again in another process.
            checked.__module__, checked.__qualname__ = cls.__module__, f"{cls.__qualname__}.{name}"
            setattr(cls, name, checked)
    return cls
