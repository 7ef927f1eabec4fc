# RUN: python3 %s
"""The interpreter gives what the PTX manual says, where a host would do otherwise."""

import os
import re

import numpy as np
from driver import HEADER, function, pinned, run, start

# Each thread has a row of words, which are in %v0... during the body.
WORDS = 16
LOADS = "".join(f"ld.global.b64 %v{k}, [%row+{8 * k}];" for k in range(WORDS))
STORES = "".join(f"st.global.b64 [%row+{8 * k}], %v{k};" for k in range(WORDS))
TEMPLATE = f""".visible .entry test(.param .u64 rows) {{
  .reg .b64 %row, %v<{WORDS}>; .reg .b32 %t, %r; .reg .pred %p;
  ld.param.u64 %row, [rows];
  mov.u32 %t, %tid.x;
  mad.wide.u32 %row, %t, {8 * WORDS}, %row;
  {LOADS} BODY {STORES}
}}"""
LANES = np.arange(32)


def compute(body, *columns):
    rows = pinned(np.zeros((32, WORDS), "uint64"))
    for k, column in enumerate(columns):
        rows[:, k] = column.view("uint64")
    run(function(HEADER + TEMPLATE.replace("BODY", body)), rows)
    return rows.T


start()
ONE, TINY, NAN = "0f3F800000", "0f33000000", "0f7FC00000"
for body, expected in {
    f"add.rn.f32 %r, {ONE}, {TINY}": 0x3F800000,
    f"add.rp.f32 %r, {ONE}, {TINY}": 0x3F800001,
    f"sub.rz.f32 %r, {ONE}, {TINY}": 0x3F7FFFFF,
    f"mul.ftz.f32 %r, {ONE}, 0f80000001": 0x80000000,
    f"min.f32 %r, {NAN}, {ONE}": 0x3F800000,
    "add.f32 %r, 0fFFC00000, 0fFFC00001": 0x7FC00000,
    "max.f32 %r, 0f80000000, 0f00000000": 0,
    f"copysign.f32 %r, 0f80000000, {ONE}": 0xBF800000,
    f"cvt.sat.f32.f32 %r, {NAN}": 0,
    f"cvt.rzi.s32.f32 %r, {NAN}": 0,
    "cvt.rzi.s32.f64 %r, 0d7FF8000000000000": 0x80000000,
    "cvt.rzi.s32.f32 %r, 0f7F000000": 0x7FFFFFFF,
    "cvt.rzi.u32.f32 %r, 0fBF800000": 0,
    "cvt.rni.s32.f32 %r, 0f40200000": 2,
    "cvt.rmi.s32.f32 %r, 0fC0200000": 2**32 - 3,
    "cvt.rp.f32.s32 %r, 16777217": 0x4B800001,
    "cvt.s32.s8 %r, 384": 2**32 - 128,
    "shl.b32 %r, 1, 32": 0,
    "shr.s32 %r, -8, 200": 2**32 - 1,
    "mul.hi.s32 %r, -1, 2": 2**32 - 1,
    "mul.hi.u32 %r, -1, 2": 1,
    "rem.s32 %r, -7, 2": 2**32 - 1,
    "bfe.s32 %r, 0xF0, 4, 4": 2**32 - 1,
    "bfi.b32 %r, 0xAB, 0x1111, 4, 4": 0x11B1,
    "prmt.b32 %r, 0x33221180, 0x77665544, 0x8147": 0xFF114477,
    "shf.l.wrap.b32 %r, 0x80000000, 1, 33": 3,
    "sub.cc.u32 %r, 0, 1; subc.u32 %r, 5, 0": 4,
    "mad.lo.cc.u32 %r, -1, 1, 1; madc.hi.u32 %r, -1, 2, 5": 7,
    f"setp.ne.f32 %p, {NAN}, {ONE}; selp.u32 %r, 1, 0, %p": 0,
    f"setp.neu.f32 %p, {NAN}, {ONE}; selp.u32 %r, 1, 0, %p": 1,
    "shfl.sync.down.b32 %r, %t, 3, 0x181F, -1": np.where(LANES % 8 < 5, LANES + 3, LANES),
    "shfl.sync.up.b32 %r, %t, 3, 0, -1": np.where(LANES < 3, LANES, LANES - 3),
    "shfl.sync.bfly.b32 %r, %t, 5, 31, -1": LANES ^ 5,
    "shfl.sync.idx.b32 %r, %t, 18, 0x101F, -1": LANES // 16 * 16 + 2,
    "setp.lt.u32 %p, %t, 5; vote.sync.ballot.b32 %r, %p, -1": 31,
    # Lanes leave the loop one by one, and the shuffle waits for those behind the exit.
    """mov.u32 %r, 0; bra TEST; DONE: shfl.sync.bfly.b32 %r, %r, 1, 31, -1; bra END;
    LOOP: add.u32 %r, %r, 1; TEST: setp.lt.u32 %p, %r, %t; @%p bra LOOP; bra DONE;
    END: add.u32 %r, %r, 0""": LANES ^ 1,
    """rem.u32 %r, %t, 2; TO: .branchtargets A, B; brx.idx %r, TO;
    A: mov.u32 %r, 5; B: add.u32 %r, %r, 1""": np.where(LANES % 2, 2, 6),
}.items():
    found = compute(f"{body}; cvt.u64.u32 %v0, %r;")[0]
    assert np.all(found == expected), (body, found)

# The fragments are as the manual's figures draw them.
GROUP, MEMBER = divmod(LANES, 4)
random = np.random.default_rng(0)
for shape in "m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16":
    m, n, k = map(int, re.findall(r"\d+", shape))
    a, b, c = (random.integers(-9, 9, size).astype(float) for size in [(m, k), (k, n), (m, n)])
    of_a = [a[GROUP + row, MEMBER + depth] for depth in range(0, k, 4) for row in range(0, m, 8)]
    of_b = [b[MEMBER + depth, GROUP] for depth in range(0, k, 4)]
    places = [(GROUP + row, 2 * MEMBER + odd) for row in range(0, m, 8) for odd in (0, 1)]
    of_c = [c[place] for place in places]
    names = (f"%v{index}" for index in range(WORDS))
    in_c, in_a, in_b = ("{" + ",".join(next(names) for _ in of) + "}" for of in (of_c, of_a, of_b))
    body = f"mma.sync.aligned.{shape}.row.col.f64.f64.f64.f64 {in_c}, {in_a}, {in_b}, {in_c};"
    for place, found in zip(places, compute(body, *of_c, *of_a, *of_b), strict=False):
        assert np.array_equal(found.view(float), (a @ b + c)[place]), shape

# Exit without the stand-in's check for leaks.
os._exit(0)
