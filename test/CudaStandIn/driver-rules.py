# RUN: python3 %s
"""The stand-in refuses what the driver refuses, and shows a missing wait or a leak."""

import struct
from ctypes import POINTER, byref, c_uint32, c_uint64

import numpy as np
from driver import HEADER, apart, call, enter, function, launch, make, pinned, run, stream

PAGE = 2 << 20
STORE = """.visible .entry test(.param .u64 to) .maxntid 64 {
  .reg .b64 %to; ld.param.u64 %to, [to]; st.global.u32 [%to], 7; ret; }"""


def expect(complaint, **settings):
    """Runs the function without its fault, and with it."""

    def check(action):
        checks_leaks = complaint.startswith("leak")
        assert (found := apart(lambda: action(False), checks_leaks, **settings)) == (0, ""), found
        status, text = apart(lambda: action(True), checks_leaks, **settings)
        assert complaint in text and status == 70 * checks_leaks, (action.__name__, status, text)

    return check


def allocate(size=256):
    return make("cuMemAlloc_v2", size)


def store():
    return function(HEADER + STORE)


def order(first, second):
    event = make("cuEventCreate", 2)
    call("cuEventRecordWithFlags", event, first, 0)
    call("cuStreamWaitEvent", second, event, 0)


def leave():
    call("cuCtxPopCurrent_v2", None)
    call("cuDevicePrimaryCtxRelease_v2", 0)


def create(size=PAGE, device=0):
    return make("cuMemCreate", size, (c_uint32 * 8)(1, 0, 1, device), 0)


def mapped(*grants, owner=0):
    address = make("cuMemAddressReserve", 2 * PAGE, 0, 0, 0)
    call("cuMemMap", address, PAGE, 0, create(device=owner), 0)
    for device, flags in grants:
        call("cuMemSetAccess", address, PAGE, (c_uint32 * 3)(1, device, flags), 1)
    return address


@expect("no context is current")
def context(is_faulty):
    if is_faulty:
        call("cuCtxPopCurrent_v2", None)
    allocate()


@expect("not both of the current context")
def foreign_function(is_faulty):
    kernel = store()
    enter(int(is_faulty))
    run(kernel, allocate())


@expect("CUDA_ERROR_OUT_OF_MEMORY", memory_bytes=1000)
def memory(is_faulty):
    call("cuMemFree_v2", allocate(1000))
    allocate(600), allocate(400 + is_faulty)


@expect("outside all live allocations")
def use_after_free(is_faulty):
    freed = allocate()
    call("cuMemFree_v2", freed)
    fresh = allocate()
    run(store(), freed if is_faulty else fresh)


@expect("outside all live allocations")
def free_before_use(is_faulty):
    queue, address = stream(), allocate()
    launch(store(), queue, address)
    if not is_faulty:
        call("cuStreamSynchronize", queue)
    call("cuMemFree_v2", address)
    call("cuStreamSynchronize", queue)


@expect("past the end")
def long_copy(is_faulty):
    call("cuMemcpyAsync", allocate(), allocate(512), 256 + is_faulty, stream())


@expect("CUDA_ERROR_INVALID_PTX", capability=80)
def newer_target(is_faulty):
    function((HEADER if is_faulty else HEADER.replace("90", "80")) + STORE)


@expect("more than 4096 bytes")
def parameters(is_faulty):
    function(HEADER + f".entry test(.param .b8 words[{4096 + is_faulty}]) {{ ret; }}")


@expect("48 KiB")
def shared_memory(is_faulty):
    run(store(), allocate(), shared=(48 << 10) + is_faulty)


@expect("does not allow this block")
def block(is_faulty):
    run(store(), allocate(), block=64 + is_faulty)


@expect("granularity")
def granularity(is_faulty):
    create(PAGE // 2 if is_faulty else PAGE)


@expect("no virtual memory", virtual_memory=0)
def no_virtual_memory(is_faulty):
    create() if is_faulty else allocate()


@expect("mapped already")
def mapped_twice(is_faulty):
    call("cuMemMap", mapped() + (0 if is_faulty else PAGE), PAGE, 0, create(), 0)


@expect("still mapped")
def free_while_mapped(is_faulty):
    address = mapped()
    if not is_faulty:
        call("cuMemUnmap", address, PAGE)
    call("cuMemAddressFree", address, 2 * PAGE)


@expect("device 0 has no access")
def access(is_faulty):
    run(store(), mapped((int(is_faulty), 3), owner=1))


@expect("read-only")
def read_only(is_faulty):
    run(store(), mapped((0, 1 if is_faulty else 3)))


@expect("no link", isolated=2)
def peer_link(is_faulty):
    mapped((1 + is_faulty, 3))


@expect("outside all live allocations")
def pageable_in_kernel(is_faulty):
    word = np.zeros(1, "uint32")
    run(store(), word if is_faulty else pinned(word))


@expect("pageable memory in a capture")
def pageable_in_capture(is_faulty):
    queue, word = stream(), np.zeros(1)
    source = word if is_faulty else pinned(word)
    call("cuStreamBeginCapture_v2", queue, 2)
    call("cuMemcpyAsync", allocate(), source.ctypes.data, 8, queue)


@expect("AssertionError")
def missing_wait(is_faulty):
    queue, word = stream(), pinned(np.zeros(1, "uint32"))
    launch(store(), queue, word)
    call("cuStreamSynchronize", stream() if is_faulty else queue)
    assert word == 7


@expect("AssertionError")
def poison(is_faulty):
    queue, word, address = stream(), pinned(np.zeros(1)), allocate()
    call("cuMemsetD8Async", address, 0, 1 if is_faulty else 8, queue)
    call("cuMemcpyAsync", word.ctypes.data, address, 8, queue)
    call("cuStreamSynchronize", queue)
    assert not np.isnan(word)


def fork(main, is_ordered, is_joined=True):
    side, address = stream(), allocate()
    order(main, side)
    launch(store(), main, address)
    if is_ordered:
        order(main, side)
    call("cuMemcpyAsync", allocate(), address, 4, side)
    if is_joined:
        order(side, main)


def replay(**flaws):
    main, graph = stream(), c_uint64()
    call("cuStreamBeginCapture_v2", main, 2)
    fork(main, **flaws)
    call("cuStreamEndCapture", main, byref(graph))
    call("cuGraphLaunch", make("cuGraphInstantiateWithFlags", graph, 0), main)
    call("cuStreamSynchronize", main)


@expect("nothing orders the two")
def unordered_streams(is_faulty):
    fork(stream(), is_ordered=not is_faulty)
    call("cuCtxSynchronize")


@expect("nothing orders the two")
def unordered_nodes(is_faulty):
    replay(is_ordered=not is_faulty)


@expect("CUDA_ERROR_STREAM_CAPTURE_UNJOINED")
def unjoined_capture(is_faulty):
    replay(is_ordered=True, is_joined=not is_faulty)


@expect("nothing orders the two")
def default_stream(is_faulty):
    queue, address = make("cuStreamCreate", int(is_faulty)), allocate()
    launch(store(), queue, address)
    call("cuMemcpyAsync", allocate(), address, 4, 1)
    launch(store(), queue, address)
    call("cuCtxSynchronize")


@expect("the node is not in the live graph")
def new_parameters(is_faulty):
    """They apply to later launches, and not to one that is queued."""
    queue, kernel, words = stream(), store(), pinned(np.zeros(3, "uint32"))
    graph, nodes = c_uint64(), POINTER(c_uint64)()
    call("cuStreamBeginCapture_v2", queue, 2)
    launch(kernel, queue, words)
    status, count = byref(c_uint64()), byref(c_uint64())
    call("cuStreamGetCaptureInfo_v2", queue, status, None, None, byref(nodes), count)
    node = nodes[0]
    call("cuStreamEndCapture", queue, byref(graph))
    executable = make("cuGraphInstantiateWithFlags", graph, 0)
    call("cuGraphLaunch", executable, queue)
    if is_faulty:
        call("cuGraphDestroy", graph)
    pointers = pinned(np.array([pinned(np.array([words[2:].ctypes.data])).ctypes.data]))
    fields = struct.pack("P7IPP", kernel, 1, 1, 1, 32, 1, 1, 0, pointers.ctypes.data, 0)
    call("cuGraphExecKernelNodeSetParams", executable, node, fields)
    call("cuGraphLaunch", executable, queue)
    call("cuStreamSynchronize", queue)
    assert words.tolist() == [7, 0, 7]


for complaint, acquire, release in [
    ("256 bytes", allocate, "cuMemFree_v2"),
    ("8 bytes", lambda: make("cuMemHostAlloc", 8, 0), "cuMemFreeHost"),
    ("a stream", stream, "cuStreamDestroy_v2"),
    ("physical memory", create, "cuMemRelease"),
]:

    @expect(f"leak: {complaint}")
    def leak(is_faulty, acquire=acquire, release=release):
        handle = acquire()
        if not is_faulty:
            call(release, handle)
        leave()


@expect("leak: the context")
def leaked_context(is_faulty):
    if not is_faulty:
        leave()
