# RUN: rm -rf %t && env DAGPLAN_CACHE=%t python3 %s 0 60
"""Random programs give NumPy's bits, dtypes and errors, both as they are and under `dagplan.jit`.

The arguments are the range of seeds. With `--gpus N` they run on that many of the stand-in's.
The programs use only operations that are rounded exactly.
"""

import random
import sys
import warnings
from functools import cache

import dagplan
import numpy as np
from dagplan.array import asarray
from dagplan.array.values import evaluate

STATEMENTS = 70
INPUTS = {
    "a": ("f8", (4, 3)),
    "b": ("f4", (3,)),
    "c": ("i8", (2, 4, 3)),
    "d": ("i1", (4, 1)),
    "e": ("u1", (6,)),
    "f": ("?", (4, 3)),
    "g": ("i4", ()),
    "h": ("f8", (2, 3, 2, 2)),
}
NUMBERS = {"weak": 0.1, "count": 3, "strong": np.float32(0.7)}
SCALARS = [*NUMBERS, "0", "1", "-2", "300", "True", "0.1", "-0.0", "2.5", "np.inf"]
SCALARS += ["np.float64(0.3)", "np.float32(1.1)", "np.int8(-3)", "np.uint16(5)", "np.True_"]
ARITHMETIC = ["+", "-", "*", "+", "-", "*", "/", "//", "%", "&", "|", "^"]
ERRORS = (TypeError, ValueError, IndexError, OverflowError)


def inputs(seed):
    rng = np.random.default_rng(seed)
    return {
        name: np.array(
            rng.uniform(-9 * (dtype != "u1"), 9, shape) * (rng.random(shape) < 0.8), dtype
        )
        for name, (dtype, shape) in INPUTS.items()
    }


def dense(value):
    """A new lazy array is always in C order, whereas NumPy's follows its operands."""
    return value.copy() if isinstance(value, np.ndarray) else value


@cache
def compiled(line):
    return compile(line, line, "exec")


def run(lines, variables, look):
    """Returns the variables at the end. A line that ends in a comment must raise an error."""
    scope = {"np": np, "dense": dense, "look": look, **variables}
    for line in lines:
        try:
            exec(compiled(line), scope)
        except ERRORS:
            if not line.endswith("# fails"):
                raise
        else:
            assert not line.endswith("# fails"), line
    return {name: value for name, value in scope.items() if name in INPUTS or name[0] == "v"}


class Writer:
    """Writes a program, and runs it on NumPy meanwhile to learn the shapes and dtypes."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.arrays, self.lines = inputs(seed), []
        kinds = [self.compute] * 3 + [self.view, self.write] * 4 + [self.gather, self.update] * 2
        while len(self.lines) < STATEMENTS:
            name = self.pick(list(self.arrays)[-6:] if self.chance(0.5) else list(self.arrays))
            if self.arrays[name].size < 2 and self.chance(0.75):
                continue
            line = self.pick(kinds)(name, self.arrays[name])
            try:
                arrays = run([line], self.arrays | NUMBERS, None)
            except ERRORS:
                self.lines += [f"{line}  # fails"] * self.chance(0.3)
                continue
            # NumPy computes some functions of small integers in float16, which graphs lack.
            if all(each.size < 200 and each.dtype != "f2" for each in arrays.values()):
                self.arrays = arrays
                self.lines += [line] + [f"look({name})"] * self.chance(0.03)

    def chance(self, probability):
        return self.random.random() < probability

    def define(self, expression):
        return f"v{len(self.lines)} = {expression}"

    def operand(self, shape, accepts=lambda array: True):
        """Returns an array that mostly broadcasts to `shape`."""

        def fits(array):
            pairs = zip(array.shape[::-1], shape[::-1], strict=False)
            return array.ndim <= len(shape) and all(n in (1, m) for n, m in pairs)

        names = [name for name, each in self.arrays.items() if accepts(each)]
        fitting = [name for name in names if fits(self.arrays[name])]
        ranked = sorted(fitting, key=lambda name: self.arrays[name].ndim)
        return self.pick(ranked[len(ranked) // 2 :] if ranked and self.chance(0.95) else names)

    def term(self, shape):
        if self.chance(0.1):
            return f"np.arange({shape[-1] if shape else 1}, dtype='{self.pick(['i2', 'f4'])}')"
        return self.pick(SCALARS) if self.chance(0.4) else self.operand(shape)

    def compute(self, x, array):
        y, axis = self.term(array.shape), self.random.randrange(-1, max(array.ndim, 1))
        left, right = self.random.sample([x, y], 2)
        axis = axis if array.ndim else None
        # Which of two zeros is the larger is not specified, so adding False clears the sign.
        choices = [f"{left} {self.pick(ARITHMETIC)} {right}"] * 8 + [
            f"{left} {self.pick(['<', '<=', '>', '>=', '==', '!='])} {right}",
            f"np.{self.pick(['minimum', 'maximum'])}({left}, {right}) + False",
            f"np.where({self.operand(array.shape)} > 1, {x}, {self.operand(array.shape)})",
            f"{self.pick(['-', '~', '+', 'abs', 'np.floor', 'np.sign', 'np.sqrt'])}({x})",
            f"{x}.astype('{self.pick(['f4', 'f8', '?'])}')",
            f"np.where(abs({x}) < 99, {x}, False).astype('{self.pick(['i2', 'i8'])}')",
            f"{x}.{self.pick(['max', 'min', 'any', 'all', 'argmax'])}({axis}) + False",
            f"({x} > 0).sum({axis}, keepdims={self.chance(0.5)})",
            f"np.cumsum({x}, {axis})" if array.dtype.kind != "f" else f"{x}.copy()",
            f"np.roll({x}, {self.random.randint(-3, 3)}, {axis})",
            f"np.{self.pick(['stack', 'concatenate'])}([{x}, {self.operand(array.shape)}], -1)",
        ]
        return self.define(f"dense({self.pick(choices)})")

    def basic_entry(self, extent):
        if extent and self.chance(0.3):
            position = self.random.randrange(-extent, extent + self.chance(0.1))
            is_lazy = self.chance(0.2)
            return (
                f"c.argmax() % {extent}"
                if is_lazy
                else self.pick(["{}", "np.int8({})"]).format(position)
            )
        start, stop = self.pick(["", "", "", 1, 1, -2, 9]), self.pick(["", "", "", "", -1, 3, -9])
        return f"{start}:{stop}:{self.pick(['', '', '', 2, -1, -1, -2])}"

    def advanced_entry(self, extent, shape):
        positions = [self.random.randrange(-extent, extent) for _ in range(int(np.prod(shape)))]
        mask = [k % extent == positions[0] % extent for k in range(extent)]
        lazy = f"c.flatten()[:{len(positions)}].reshape({shape}) % {extent}"
        constant = f"np.array({positions}).reshape({shape})"
        return self.pick([constant, constant, lazy, str(positions[:1]), f"np.array({mask})"])

    def index(self, array, is_advanced):
        shape = self.pick([(), (2,), (3,), (2, 1), (2, 3)])
        entries = [
            self.advanced_entry(n, shape)
            if n and is_advanced and self.chance(0.6)
            else self.basic_entry(n)
            for n in array.shape
        ]
        if is_advanced and array.ndim > 1 and array.size and self.chance(0.15):
            entries[:2] = [
                f"np.arange({np.prod(array.shape[:2])}).reshape({array.shape[:2]}) % 3 < 1"
            ]
        start = self.random.randint(0, len(entries))
        if self.chance(0.4):
            entries[start : self.random.randint(start, len(entries))] = ["..."]
        elif self.chance(0.3):
            del entries[max(start, 1) :]
        if self.chance(0.2):
            extra = "True" if is_advanced and self.chance(0.3) else "None"
            entries.insert(self.random.randint(0, len(entries)), extra)
        return ", ".join(entries) or "()"

    def view(self, x, array):
        order = self.random.sample(range(array.ndim), array.ndim)
        shape = self.pick([(-1,), (2, -1), (-1, 3), (1, -1, 2), array.shape[::-1]])
        choices = [f"{x}[{self.index(array, False)}]"] * 6 + [x, f"{x}.real"]
        if array.ndim:
            choices += [f"{x}.T", f"{x}.transpose({order})", f"np.flip({x}, 0)", f"{x}.ravel()"]
            choices += [f"{x}.reshape({shape})"] * 2 + [
                f"np.broadcast_to({x}, {(2, *array.shape)})"
            ]
        return self.define(self.pick(choices))

    def gather(self, x, array):
        selected = f"{x}[{self.index(array, True)}]"
        try:
            result = eval(selected, {"np": np}, self.arrays)
            is_view = result.size == 0 or np.may_share_memory(result, array)
        except ERRORS:
            is_view = False
        return self.define(selected if is_view else f"dense({selected})")

    def write(self, x, array):
        target = f"{x}[{self.index(array, self.chance(0.4))}]"
        try:
            shape = eval(target, {"np": np}, self.arrays).shape
        except ERRORS:
            shape = ()
        # Converting a float that an integer cannot hold has no defined result.
        is_integer = array.dtype.kind in "iu"
        value = self.operand(shape, lambda each: not is_integer or each.dtype.kind != "f")
        scalar = self.pick(["0", "count", "True", "2.5", "np.int8(7)", "300"])
        # NumPy converts a scalar with a check of its range, but an array without one.
        value = scalar if self.chance(0.3) or not shape else f"{value}[...].copy()"
        return self.pick(
            [f"{target} = {value}"] * 4
            + [f"{target} {self.pick('+-*')}= {value}"] * 2 * bool(shape or not is_integer)
            + [f"{x}[{x} > 1] = {scalar}"]
        )

    def update(self, x, array):
        # NumPy's `at` ignores that an array is read-only, and adds floats in another order.
        can_add = array.ndim and array.size and array.flags.writeable and array.dtype.kind != "f"
        if can_add and self.chance(0.25):
            return f"np.add.at({x}, {self.advanced_entry(len(array), (4,))}, {x}[0].copy())"
        if array.ndim and self.chance(0.15):
            return f"np.multiply({self.operand(array.shape)}, {self.term(array.shape)}, out={x})"
        return f"{x} {self.pick(ARITHMETIC)}= {self.term(array.shape)}"


def is_same(found, expected):
    found, expected = np.asarray(found), np.asarray(expected)
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        return False
    is_equal = (found == expected) & (np.signbit(found) == np.signbit(expected))
    return (is_equal | (found != found) & (expected != expected)).all()


def outcome(lines, variables, look):
    """Returns the variables at the end, and what the program has looked at on its way."""
    seen = []
    return run(lines, variables, lambda x: seen.append(look(x))) | dict(enumerate(seen))


def check(seed, **options):
    lines = Writer(seed).lines

    def compare(way, found, expected):
        evaluate([each for each in found.values() if isinstance(each, dagplan.Array)])
        wrong = [name for name in expected if not is_same(found[name], expected[name])]
        assert not wrong, "\n".join([*lines, f"seed {seed}, {way}: {wrong} differ"])

    def lazy(given):
        device = "cuda:0" if options else None
        return {name: asarray(each, device=device) for name, each in given.items()}

    expected = outcome(lines, inputs(seed) | NUMBERS, np.array)
    compare("eager", outcome(lines, lazy(inputs(seed)) | NUMBERS, np.array), expected)

    # One plan serves other data and numbers, and it writes to NumPy's arrays as to lazy ones.
    function = dagplan.jit(lambda **given: outcome(lines, given, lambda x: x.copy()), **options)
    others = {"weak": -1.7, "count": 5, "strong": np.float32(3)}
    for data, numbers, convert in (seed, NUMBERS, lazy), (seed + 1, others, dict):
        given, own = convert(inputs(data)), inputs(data)
        compare("jit", function(**given, **numbers), outcome(lines, own | numbers, np.array))
        compare("arguments of jit", given, own)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    on_gpus = {"target": "cuda", "devices": int(sys.argv[4])} if sys.argv[3:] else {}
    for each in range(*map(int, sys.argv[1:3])):
        check(each, **on_gpus)
