"""Lets pytato's functions take dagplan's arrays, as grudge needs to build its messages.

pytato hashes and keeps its operands, so it gets a snapshot that no write can change. A function is
changed in place, so it does not matter what a program has imported already.
"""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import pytato as pt

from dagplan import _array
from dagplan.lazy.from_pytato import order_message


def to_pytato(value: Any) -> Any:
    """Replaces dagplan's arrays by pytato's, also within a list, a tuple or a dict."""
    if isinstance(value, _array.Handle):
        array: Any = value
        return pt.make_data_wrapper(_array.copy(array), axes=array.axes, tags=array.tags)
    if type(value) in (list, tuple):
        return type(value)(map(to_pytato, value))
    return {key: to_pytato(item) for key, item in value.items()} if type(value) is dict else value


def _converting(function: Callable[..., Any], is_message: bool = False) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*to_pytato(args), **to_pytato(kwargs))
        if is_message:
            order_message(args[0])
        return result

    return call


def _forward(*args: Any, _dagplan_target: Any, **kwargs: Any) -> Any:
    return _dagplan_target(*args, **kwargs)


def _redirect(function: FunctionType) -> None:
    """Gives `function` the code of `_forward`, which calls a copy with converted arguments."""
    original = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    original.__kwdefaults__ = function.__kwdefaults__
    vars(function)["__wrapped__"] = original
    function.__code__, function.__defaults__ = _forward.__code__, None
    function.__kwdefaults__ = {"_dagplan_target": _converting(original)}


@cache
def teach_pytato() -> None:
    """Changes pytato once. Programs without dagplan's arrays see no difference."""
    functions = {each for each in vars(pt).values() if isinstance(each, FunctionType)}
    for function in {*functions, pt.loopy.call_loopy} - {pt.make_data_wrapper}:
        if function.__closure__ is None:
            _redirect(function)
    pt.Array.__getitem__ = _converting(pt.Array.__getitem__)
    pt.DistributedSendRefHolder.__init__ = _converting(pt.DistributedSendRefHolder.__init__)
    for message in pt.DistributedSend, pt.DistributedRecv:
        message.__init__ = _converting(message.__init__, is_message=True)
