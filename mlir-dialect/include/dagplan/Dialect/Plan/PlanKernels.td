// The kernels that run on a CPU. PlanOps.td includes this.

def Plan_NestAttr : Plan_Attr<"Nest", "nest"> {
  let summary = "Perfectly nested loops around stores";
  let description = [{
    The first `loops` results of `body` are trip counts, outermost first, and
    `index[k]` counts loop k. The other results are pairs: an `at` that says
    where to store, and the value. In the body:

    - `at[k]` is the launch's buffer k, at one offset in elements;
    - `operand[0]` is the tile's number, and `operand[k]` is parameter k - 1;
    - the `var` of level 31 counts the `lanes` of a vector.
  }];
  let parameters = (ins "int64_t":$loops, "int64_t":$lanes,
                        "::dagplan::dag::ExprAttr":$body);
}

def Plan_LoopKernelAttr : Plan_Attr<"LoopKernel", "loop_kernel"> {
  let summary = "A kernel that runs its nests in order";
  let description = [{
    `buffers` has one letter for each buffer, reads first: `t` for one in the tile
    scratch, `s` for a large one whose lines are prefetched ahead of the innermost
    loop, `b` for one whose stores may bypass the caches, and `g` for any other.
    If the kernel `prefetches`, its last read is a queue of addresses. Its last two
    parameters then give the start and length of the part of the queue that it
    fetches into the cache while it runs.
  }];
  let parameters = (ins StringRefParameter<>:$buffers, "int64_t":$writes,
      "int64_t":$parameters, "bool":$prefetches,
      ArrayRefParameter<"NestAttr">:$nests);
  let assemblyFormat = [{
    `<` $buffers `,` `writes` `=` $writes `,` `parameters` `=` $parameters `,`
    `prefetches` `=` $prefetches `,` `[` $nests `]` `>`
  }];
}

def Plan_TransposeKernelAttr : Plan_Attr<"TransposeKernel", "transpose_kernel"> {
  let summary = "Copies a tile's rows between a dense array and the scratch";
  let description = [{
    The array has the shape (`outer`, rows, `inner`), and the tile has (`outer`,
    `inner`, `tileRows`). The one parameter is the number of rows. The last row
    stands in for those that the last tile lacks.
  }];
  let parameters = (ins "bool":$toTile, "int64_t":$itemBytes, "int64_t":$outer,
                        "int64_t":$inner, "int64_t":$tileRows);
}

def Plan_PrefetchKernelAttr : Plan_Attr<"PrefetchKernel", "prefetch_kernel"> {
  let summary = "Fills a queue with the addresses that a tile will soon touch";
  let description = [{
    The first buffer is a list of cache line numbers, and the last is the queue.
    The kernel uses only the addresses of the other buffers. Each of its
    `streams` has six parameters: a buffer's position, count, offset, stride,
    first and step. For tile t, line k of a stream is at
    `offset + t * stride + 64 * list[first + t * step + k]` bytes in the buffer.
  }];
  let parameters = (ins "int64_t":$reads, "int64_t":$writes, "int64_t":$streams);
  let extraClassDeclaration = [{
    static constexpr int64_t lineBytes = 64;
    static constexpr int64_t parametersPerStream = 6;
    /// The kernel copies this many entries at a time, so the list and the queue
    /// each need as many spare entries at the end.
    static constexpr int64_t batch = 8;
  }];
}

def Plan_ExternKernelAttr : Plan_Attr<"ExternKernel", "extern_kernel"> {
  let summary = "The C function of a `dag.kernel`";
  let parameters = (ins "::mlir::StringAttr":$name, "::mlir::StringAttr":$entry,
      "::mlir::ArrayAttr":$signature, "::mlir::StringAttr":$source);
}

def Plan_FootprintAttr : Plan_Attr<"Footprint", "footprint"> {
  let summary = "The elements of an output that each tile of a launch writes";
  let description = [{
    The output is cut into `blocks` equal parts. In each, tile t writes from
    `t / segments * stride + t % segments * segment` up to the next tile's start.
  }];
  let parameters = (ins "int64_t":$blocks, "int64_t":$stride, "int64_t":$segments,
                        "int64_t":$segment);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    ::dagplan::format::Footprint toRecord() const {
      return {getBlocks(), getStride(), getSegments(), getSegment()};
    }
  }];
}
