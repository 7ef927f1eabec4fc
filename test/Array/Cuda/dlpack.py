# RUN: python3 %s
"""Arrays pass to and from another library with no copy, in the order that DLPack demands."""

from traffic import calls  # isort: skip

import ctypes
from functools import partial

import dagplan
import dagplan.array as xp
import driver
import numpy as np
from foreign import IS_COPIED, READ_ONLY, Consumer, Deleter, Producer
from numpy.testing import assert_array_equal
from samples import raises, scaled

values = np.arange(6.0).reshape(2, 3)
twice = dagplan.jit(lambda x: 2 * x, target="cuda")
twice(values).block_until_ready()

# The producer's upload, our kernel and the consumer's copy are on three streams, and only queued.
for is_old, reader in (False, driver.stream()), (True, 2), (False, 1):
    producer = Producer(values, is_old=is_old)
    with calls() as seen:
        borrowed = xp.from_dlpack(producer, copy=False)
        result = twice(borrowed)
        version = None if is_old else (1, 0)
        consumer = Consumer(result, reader, stream=reader, max_version=version)
    assert seen.waits() == 0 and not seen.gpus(), seen
    with calls() as seen:
        assert consumer.values() == (2 * values).tolist()
    assert not seen.copies_on_gpus() and consumer.description == ([2, 0], [2, 3], [2, 64, 1, 0])
    assert is_old or consumer.managed.flags == READ_ONLY
    assert Consumer(borrowed, 1).address == producer.address and borrowed.device == "cuda:0"

# The producer's memory is released once, and only after the work that reads it.
producer = Producer(values)
result = twice(xp.from_dlpack(producer))
assert producer.deletions == 0
assert_array_equal(result.block_until_ready(), 2 * values)
assert producer.deletions == 1

# A write on the default stream follows our read.
producer = Producer(values, stream=1)
borrowed = xp.from_dlpack(producer)
result = twice(borrowed)
producer.write(-values)
driver.call("cuStreamSynchronize", 1)
assert_array_equal(result, 2 * values)

# Copies and results do not follow the producer's later writes.
same = dagplan.jit(lambda x: x, target="cuda")
for convert in xp.asarray, partial(xp.from_dlpack, copy=True), lambda x: same(xp.from_dlpack(x)):
    producer = Producer(values, stream=1)
    producer.owns_memory = False
    own = convert(producer)
    producer.write(-values)
    assert own.device == "cuda:0" and own.tolist() == values.tolist()

# A consumer may drop an array that it is still reading, and its block does not serve again before.
row = np.arange(7.0)
consumer = Consumer(twice(row), reader := driver.stream(), stream=reader)
consumer.drop()
others = [twice(-row).block_until_ready() for _ in range(3)]
assert consumer.values() == (2 * row).tolist()
assert consumer.address in [Consumer(each, 1).address for each in others]

result = twice(values)
shared = Consumer(result.block_until_ready(), 1, stream=-1)
copied = Consumer(result, 1, copy=True, max_version=(1, 0))
assert copied.address != shared.address and copied.managed.flags == IS_COPIED
assert copied.values() == shared.values() == (2 * values).tolist()
assert result.__dlpack_device__() == (result + 1).__dlpack_device__() == (2, 0)
assert_array_equal(np.from_dlpack(result, device="cpu"), 2 * values)
assert Consumer(xp.asarray(values), 1, dl_device=(2, 0)).values() == values.tolist()
with raises(BufferError, "without a copy"):
    np.from_dlpack(result, device="cpu", copy=False)
with raises(ValueError, "without a copy"):
    np.asarray(result, copy=False)
with raises(BufferError, "device (10, 0)"):
    result.__dlpack__(dl_device=(10, 0))
with raises(ValueError, "0 is no CUDA stream"):
    result.__dlpack__(stream=0)

# Any strides, offset and dtype can come in.
views = [np.transpose, lambda a: a[::-1, 1::2], lambda a: a[1], lambda a: a[1, 2, ...]]
views += [lambda a: a[:0], lambda a: np.broadcast_to(a[0], (2, 3))]
for view, dtype in zip(views, ["f8", "c16", "i1", "f4", "u2", "i8"], strict=True):
    given = values.astype(dtype)
    assert_array_equal(twice(xp.from_dlpack(Producer(given, view))), 2 * view(given), strict=True)
with raises(BufferError, "not dense"):
    xp.from_dlpack(Producer(values, np.transpose), copy=False)
with raises(BufferError, "dtype"):
    xp.from_dlpack(Producer(values.astype("f2")))

# An array can be given to a function as it is, and is read in place.
result.block_until_ready()
with calls() as seen:
    result = twice(producer := Producer(values))
assert seen.waits() == 0 and producer.deletions == 0, seen
with calls() as seen:
    assert_array_equal(result.block_until_ready(), 2 * values)
assert not seen.copies_on_gpus() and producer.deletions == 1, seen
kept = Producer(values, np.transpose)
kept.owns_memory = False
for target in "cuda", "cpu":
    mix = dagplan.jit(lambda parts: (parts[0] + parts[1]["x"].T + kept, kept), target=target)
    total, returned = mix([kept, {"x": Producer(values)}])
    assert total.tolist() == (3 * values.T).tolist() and returned.tolist() == values.T.tolist()
with raises(dagplan.ArgumentError, "read-only"):
    dagplan.jit(lambda x: x.__setitem__(0, 1), target="cuda")(kept)

# The producer's deleter may run while an exception is on its way, which must survive.
producer = Producer(values)
held = [xp.from_dlpack(producer), twice(values)]
del held[0]
driver.call("cuCtxSynchronize")
with raises(TypeError, "unsupported operand"):
    held.pop() + None
assert producer.deletions == 1

# A Function gives its results where its arguments are.
function = dagplan.plan(scaled(2, 3), target="cuda")
result = function(x=function(x=xp.from_dlpack(Producer(values)))["y"] + 0)["y"]
assert result.device == "cuda:0" and result.tolist() == (4 * values).tolist()
assert type(function(x=values)["y"]) is np.ndarray
with calls() as seen:
    assert type(function(x=Producer(values))["y"]) is np.ndarray
assert seen.uploads() == seen.downloads() == [values.nbytes], seen
for each in function, dagplan.plan(scaled(2, 3)):
    assert_array_equal(each(x=Producer(values))["y"], 2 * values)
    assert_array_equal(each(x=Producer(values.astype("f4")))["y"], 2 * values)
    assert_array_equal(each(x=Producer(values, np.flip))["y"], 2 * np.flip(values))
    assert_array_equal(each.run({"x": Producer(values)}, steps=1).outputs["y"], 2 * values)
with raises(dagplan.ArgumentError, "expected float64[2, 3], found float64[7]"):
    function(x=others[0])

# No deleter runs while Python shuts down, since its library may be gone by then.
left = [xp.asarray(values, device="cuda:0"), xp.from_dlpack(last := Producer(values))]
last.exports[0].deleter = ctypes.cast(ctypes.CDLL(None).abort, Deleter)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(last.exports[0]))
