# RUN: python3 %s | dagplan-opt --split-input-file --dagplan-split-maps | FileCheck %s
"""Prints maps that are too long to write out."""


def rank(name, first, sines, last):
    chain = ", ".join(f"x{k + 1} = sin.f64(x{k})" for k in range(sines))
    print(f"""
dag.rank 0 of 1 file "{name}" {{
  %x = dag.input "x" : tensor<8xf64>
  %0 = dag.map(%x) <{first}, {chain}, y = {last} -> y> : (tensor<8xf64>) -> tensor<8xf64>
  dag.outputs ["y"] %0 : tensor<8xf64>
}}
// -----""")


# CHECK-LABEL: file "long"
# CHECK: %[[FIRST:[0-9]+]] = dag.map
# CHECK-NEXT: dag.map(%[[FIRST]])
rank("long", "x0 = operand.f64[0]", 5000, "cos.f64(x5000)")

# CHECK-LABEL: file "short"
# CHECK: dag.map
# CHECK-NEXT: dag.outputs
rank("short", "x0 = operand.f64[0]", 20, "cos.f64(x20)")

# CHECK-LABEL: file "reduction"
# CHECK: dag.map
# CHECK-NEXT: dag.outputs
loop = "lo = const.i64[0], hi = const.i64[8], r = var.i64[0](lo, hi), x0 = at.f64[0](r)"
rank("reduction", loop, 5000, "reduce.f64[add](r, x5000)")
