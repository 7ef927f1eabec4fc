# RUN: python3 %s %t --gpus 1
"""No kernel has so large a frame that the driver's reserve for it would fill the GPU."""

import re

from graphs import Builder
from harness import FOLDER, plan, whole

# Each sine is needed before and after the product, and one thread has a whole row.
builder = Builder()
x = builder.input(whole((2000, 200, 1)))
sines = [builder.elementwise("sin", x + float(k)) for k in range(20)]
total = sum(sines[1:], sines[0])
result = builder.einsum("ki,eij->ekj", builder.constant(whole((200, 200))), total * total)
for sine in sines:
    result = result * sine + 1.0
builder.output(result)
plan(builder)
ptx = "".join(path.read_text() for path in (FOLDER / "plan").glob("*.ptx"))
frames = [int(size) for size in re.findall(r"__local_depot\d+\[(\d+)\]", ptx)]
assert max(frames, default=0) <= 16 << 10, frames
