# RUN: python3 %s
"""The stand-in finds each fault of a kernel, and passes the kernel that mends it."""

import sys

import numpy as np
from driver import HEADER, apart, function, make, pinned, run

# %own and %cell are the thread's word of global and of shared memory.
TEMPLATE = """
.extern .shared .align 16 .b8 tile[];
.const .align 4 .b8 table[4] = {1, 2, 3, 4};
.visible .entry test(.param .u64 base) {
  .local .align 4 .b8 depot[8];
  .reg .b32 %t, %x, %cell, %other;
  .reg .b64 %base, %own, %wide;
  .reg .pred %low, %odd;
  ld.param.u64 %base, [base];
  mov.u32 %t, %tid.x;
  mad.wide.u32 %own, %t, 4, %base;
  mov.u32 %cell, tile;
  mad.lo.u32 %cell, %t, 4, %cell;
  setp.lt.u32 %low, %t, 32;
  and.b32 %x, %t, 1;
  setp.ne.u32 %odd, %x, 0;
  BODY
  ret;
}
"""
STORE, BARRIER, WARP_SYNC = "st.shared.u32 [%cell], %t;", "bar.sync 0;", "bar.warp.sync -1;"
READ_WARP = "xor.b32 %other, %cell, 128; ld.shared.u32 %x, [%other];"
READ_LANE = "xor.b32 %other, %cell, 4; ld.shared.u32 %x, [%other];"
ONE_WARP = "@!%low ret;"
FILLED = STORE + BARRIER
SPLIT = "@%odd bra ODD; {} bra END; ODD: {} END: {}"
SHUFFLE = "shfl.sync.idx.b32 %x, %t, 0, 31, -1;"

# The complaint, the faulty body, the mended body, and the number of blocks.
CASES = [
    ("outside all live", "ld.global.u32 %x, [%own+4];", "ld.global.u32 %x, [%own];"),
    ("outside all live", "st.u32 [%own+-4], %t;", "st.u32 [%own], %t;"),
    ("misaligned access of 8", "ld.global.u64 %wide, [%base+4];", "ld.u64 %wide, [%base+8];"),
    ("misaligned access of 8", "ld.v2.u32 {%x, %t}, [%base+4];", "ld.v2.u32 {%x, %t}, [%base];"),
    ("256 bytes of shared", "st.shared.u32 [%cell+4], %t;", STORE),
    ("8 bytes of local", "st.local.u32 [depot+8], %t;", "st.local.u32 [depot+4], %t;"),
    ("8 bytes of parameter", "ld.param.u32 %x, [base+8];", "ld.param.u32 %x, [base+4];"),
    ("read-only", "st.global.u32 [table], 0;", "ld.const.u32 %x, [table];"),
    ("unwritten shared", "@%low " + FILLED + READ_WARP, FILLED + READ_WARP),
    (
        "read after a write by another lane",
        ONE_WARP + STORE + READ_LANE,
        ONE_WARP + STORE + WARP_SYNC + READ_LANE,
    ),
    ("by another warp", FILLED + STORE + WARP_SYNC + READ_WARP, FILLED + FILLED + READ_WARP),
    (
        "after a read by another lane",
        FILLED + READ_LANE + STORE,
        FILLED + READ_LANE + BARRIER + STORE,
    ),
    ("write after a write", "st.shared.u32 [tile], %t;", "st.shared.u32 [tile], 7;"),
    ("race on global memory", "st.global.u32 [%base], %t;", "red.global.add.u32 [%base], %t;"),
    ("by another block", "ld.u32 %x, [%own]; st.u32 [%own], %x;", "st.u32 [%own], %t;", 2),
    (
        "ld.global.nc",
        "st.global.u32 [%own], %t; ld.global.nc.u32 %x, [%own];",
        "st.global.u32 [%own], %t; ld.global.u32 %x, [%own];",
    ),
    (
        "read with ld.global.nc",
        "ld.global.nc.u32 %x, [%own]; st.global.u32 [%own], %t;",
        "ld.global.nc.u32 %x, [%own]; st.shared.u32 [%cell], %x;",
    ),
    ("divergent barrier", "@%low " + BARRIER, BARRIER),
    ("divergent barrier", "@%odd " + BARRIER, "@%odd bra JOIN; JOIN:" + BARRIER),
    ("divergent barrier", SPLIT.format(BARRIER, BARRIER, ""), SPLIT.format("", "", BARRIER)),
    ("divergent barrier", SPLIT.format(SHUFFLE, WARP_SYNC, ""), SPLIT.format("", "", SHUFFLE)),
    ("own member mask", "bar.warp.sync 1;", WARP_SYNC),
    ("trap", "@%odd trap;", ""),
    ("(sad.u32 %x, %t, %t, %t;): unknown instruction", "sad.u32 %x, %t, %t, %t;", ""),
    ("unknown instruction", "add.sat.s32 %x, %t, %t;", "add.s32 %x, %t, %t;"),
    ("unresolved function __nv_sin", "call.uni __nv_sin, ();", ""),
]


def complaints(body, grid):
    def action():
        kernel = function(HEADER + TEMPLATE.replace("BODY", body))
        run(kernel, make("cuMemAlloc_v2", 256), grid=grid, block=64, shared=256)

    status, text = apart(action)
    assert status == 0, (body, status)
    return text


for complaint, faulty, mended, *blocks in CASES:
    grid = blocks[0] if blocks else 1
    assert complaint in complaints(faulty, grid), (faulty, complaints(faulty, grid))
    assert not complaints(mended, grid), (mended, complaints(mended, grid))


def print_order():
    """Of the blocks, as each takes a ticket."""
    body = """mov.u32 %t, %ctaid.x; mad.wide.u32 %own, %t, 4, %base;
        atom.add.u32 %x, [%base+32], 1; st.u32 [%own], %x;"""
    tickets = pinned(np.zeros(9, "uint32"))
    run(function(HEADER + TEMPLATE.replace("BODY", body)), tickets, grid=8, block=1)
    assert sorted(tickets) == list(range(9))
    print(tickets, file=sys.stderr)


orders = [apart(print_order, seed=seed)[1] for seed in (0, 0, 1)]
assert orders[0] == orders[1] != orders[2], orders
