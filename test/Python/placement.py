# RUN: env STAND_IN_PAGE_BYTES=4096 python3 %s
"""Checks the partitions, mappings, memory and errors of dagplan.placement."""

import ctypes
import itertools
import pickle

import dagplan
import numpy as np
from dagplan.placement import (
    HOST,
    Blocked,
    Cyclic,
    Grid,
    OwnerFunction,
    Partition,
    Place,
    evaluate,
)


def refusal(cause, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except dagplan.Error as error:
        assert str(error).startswith(cause + ": "), (cause, str(error))
        return error
    raise AssertionError(f"not refused: {cause}")


SHAPE, GRID = (5, 7), (2, 3)
example = Partition.from_spec(SHAPE, GRID, [("blocked", 0), ("block_cyclic", 1, 2)])
assert (example.shape, example.padded_shape, example.grid) == (SHAPE, (6, 12), GRID)
assert example.place_mode == [(2, 36, 0), (3, 2, 1)]
assert example.local_mode == [(3, 12), (2, 6), (2, 1)]
assert [example.offset(q) for q in range(6)] == [0, 2, 4, 36, 38, 40]
assert example.owner(np.array([3, 5])) == 5
for spec in "whole, cyclic(0)", [None, "cyclic(0)"], [("whole",), ["cyclic", np.int8(0)]]:
    assert Partition.from_spec([2, 5], [2], spec).local_mode == [(2, 6), (3, 2)]

result = evaluate(example, 4, 32)
assert (result.total_bytes, result.pages, result.reserved_bytes) == (140, 5, 160)
assert (result.allocations, result.local_bytes, result.accuracy) == (4, 60, 60 / 140)
assert result.bytes_per_position == (64, 32, 0, 32, 0, 32)
assert result.runs == [(0, 2, 0), (2, 1, 1), (3, 1, 3), (4, 1, 5)]
shared = evaluate(example, 4, 32, grid=Grid(GRID, [HOST, 9, 9, 9, 9, 9]))
assert shared.bytes_per_place == {HOST: 64, 9: 96} and shared.runs == result.runs
assert evaluate(example, 4).page_bytes == 4096
assert evaluate(example, 4, grid=Grid(GRID, [99] * 6)).page_bytes == 2 << 20


def owner(index, shape, grid):
    assert (shape, grid) == (SHAPE, GRID)
    return index[0] // 3, index[1] // 2 % 3


@OwnerFunction
def native_owner(index, shape, rank, grid, grid_rank, coordinates, context):
    coordinates[0], coordinates[1] = owner(
        tuple(index[:rank]), tuple(shape[:rank]), tuple(grid[:2])
    )
    return 0


address = ctypes.cast(native_owner, ctypes.c_void_p).value
for mapping in owner, native_owner, address, pickle.loads(pickle.dumps(example)):
    assert evaluate(mapping, 4, 32, shape=SHAPE, grid=GRID) == result
rows, columns = (evaluate(m, 8, 8, shape=[3, 3], grid=[3]) for m in (Blocked(0), Cyclic()))
assert [run.position for run in columns.runs] == [0, 1, 2] * 3
assert rows.moved_bytes(columns) == 48

data = np.arange(35 * 256, dtype=np.int32).reshape(35, 256)
grid = Grid(GRID, [0, 1, 2, 3, 0, 1])
for place in Place(HOST), Place(1), Place(grid, example), Place(grid, owner):
    with place.allocate(SHAPE, 1024) as memory:
        assert memory.pointer and memory.nbytes == data.nbytes
        memory.write(data.T)
        memory.write(b"ab", 4095)
        expected = bytearray(data.T.tobytes())
        expected[4095:4097] = b"ab"
        assert memory.read() == expected and memory.read(4090, 9) == expected[4090:4099]
        refusal("out of range", memory.write, data, 1)
        refusal("out of range", memory.read, -1, 1)
    assert memory.pointer == 0
    refusal("bad argument", memory.read)
with Place(HOST).allocate(3) as memory:
    memory.write(b"abc")
    assert ctypes.string_at(memory.pointer, 3) == b"abc"


class Endless:
    def __len__(self):
        return 2

    def __iter__(self):
        return itertools.repeat(1)


def raising(kind):
    def mapping(index, shape, grid):
        if index == (2, 2):
            raise kind
        return 0, 0

    return mapping


def evaluated(mapping):
    return evaluate(mapping, 4, 32, shape=SHAPE, grid=GRID)


assert type(refusal("callback failed", evaluated, raising(KeyError)).__cause__) is KeyError
refusal("callback failed", Place(GRID, raising(KeyError)).allocate, SHAPE, 4)
refusal("callback failed", evaluated, OwnerFunction(lambda *arguments: 1))
try:
    evaluated(raising(KeyboardInterrupt))
    raise AssertionError("not interrupted")
except KeyboardInterrupt:
    pass
for answer in (2, 0), (0, -1), (0,), (0, 0, 0), (1 << 64, 0):
    refusal("out of range", evaluated, lambda *arguments, answer=answer: answer)
for answer in None, (0.0, 0), Endless():
    refusal("bad argument", evaluated, lambda *arguments, answer=answer: answer)
for mapping in True, False, None, 0, -1, "whole", Cyclic, OwnerFunction():
    refusal("bad argument", evaluated, mapping)
refusal("bad argument", evaluated, Partition.__new__(Partition))
refusal("bad argument", Partition)
for shape in Endless(), 5, "57", [5.0, 7], [True, 7], None:
    refusal("bad argument", Partition.from_spec, shape, [1], "whole,whole")
refusal("bad argument", Partition.from_spec, SHAPE, [1], Endless())
refusal("size overflow", Partition.from_spec, [1 << 64], [1], "whole")
refusal("unsupported rank", Partition.from_spec, range(1, 1 << 60), [1], "whole")
refusal("unsupported rank", Partition.from_spec, [], [1], [])
for spec in [("blocked",)], [()], [("blocked(0),whole",)], "blocked(0)\0":
    refusal("malformed spec", Partition.from_spec, [4], [2], spec)
refusal("unknown policy", Partition.from_spec, [4], [2], [("striped", 0)])
for leaf in (2, 2), (2, 2, None), (2,):
    refusal("bad leaf", Partition.from_leaves, [4], [4], [2], [leaf], [(2, 1)])
refusal("grid extent below 1", Grid, [2, -1])
refusal("too large", Grid, [1 << 40])
refusal("mismatch", Grid, GRID, [0, 1])
refusal("mismatch", Place, [6], example)
refusal("mismatch", Place(GRID, example).allocate, (7, 5), 4)
refusal("shape needed", evaluate, Cyclic(), 4)
refusal("shape needed", Place(GRID, example).allocate, 140)
refusal("shape needed", Place(HOST).allocate, 140, 4)
refusal("unsupported device", Place(Grid([2], [HOST, 0]), Cyclic()).allocate, [8], 4)
