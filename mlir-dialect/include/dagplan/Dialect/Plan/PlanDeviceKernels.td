// The kernels that run on a GPU. PlanOps.td includes this.

def Plan_SweepAttr : Plan_Attr<"Sweep", "sweep"> {
  let summary = "Perfectly nested loops that one thread of a GPU runs";
  let description = [{
    `index[k]` counts the loop of `trips[k]`. Each iteration has the `effects`
    in order, and each of them takes the next results of `body`:

    - `s` takes an `at` and a value, and stores it.
    - `m` takes the `at` of two private sums, and an entry of each factor. The
      warp adds an 8 x 4 by 4 x 8 product, laid out as in PTX's `mma.m8n8k4`.
    - `t` takes the `at` of two such sums, and transposes the warp's 8 x 8 of them.
    - `p` takes an `at`, and prefetches it.

    In the body, `at[k]` is array k of the kernel, at one offset in elements;
    `operand[0]` is the thread's number over all tiles, and `operand[k]` is
    parameter k - 1; the `var` of level 31 is the thread's lane in its warp. An
    `at` is read just before the first effect that needs it.
  }];
  let parameters = (ins "::mlir::DenseI64ArrayAttr":$trips,
      StringRefParameter<>:$effects, "::dagplan::dag::ExprAttr":$body);
  let extraClassDeclaration = [{
    static constexpr char store = 's', multiply = 'm', transpose = 't', prefetch = 'p';
    static size_t resultsOf(char effect) {
      return effect == multiply ? 3 : effect == store ? 2 : 1;
    }
  }];
}

def Plan_DeviceKernelAttr : Plan_Attr<"DeviceKernel", "device_kernel"> {
  let summary = "A whole group, as the sweeps that each thread runs in order";
  let description = [{
    A tile is a block of `threads`, and a launch has at most `tiles` of them.
    The kernel's arrays are the launch's reads, its writes, and the locals. A
    local array is private to a thread if its offset is -1. Otherwise it lies at
    that offset in its warp's shared memory. A thread may use at most
    `registers`, unless that is 0.
  }];
  let parameters = (ins "int64_t":$tiles, "int64_t":$threads, "int64_t":$reads,
      "int64_t":$writes, "int64_t":$parameters,
      "::mlir::DenseI64ArrayAttr":$local_bytes,
      "::mlir::DenseI64ArrayAttr":$local_offsets,
      "int64_t":$warp_bytes, DefaultValuedParameter<"int64_t", "0">:$registers,
      ArrayRefParameter<"SweepAttr">:$sweeps);
  let assemblyFormat = [{
    `<` struct($tiles, $threads, $reads, $writes, $parameters, $local_bytes,
               $local_offsets, $warp_bytes, $registers) `:` `[` $sweeps `]` `>`
  }];
  let extraClassDeclaration = [{
    static constexpr int64_t warpSize = 32;
    static constexpr int64_t isPrivate = -1;
  }];
}

def Plan_GpuExternKernelAttr : Plan_Attr<"GpuExternKernel", "cuda_kernel"> {
  let summary = "The `cuda` version of a `dag.kernel`";
  let parameters = (ins "ExternKernelAttr":$code,
      "::mlir::DenseI64ArrayAttr":$grid, "::mlir::DenseI64ArrayAttr":$block);
}
