#ifndef DAGPLAN_PLAN_OPS_TD
#define DAGPLAN_PLAN_OPS_TD

include "dagplan/Dialect/Dag/DagAttrs.td"
include "dagplan/Dialect/Plan/PlanAttrs.td"
include "mlir/IR/OpBase.td"

def Plan_Buffer : Type<CPred<"::dagplan::plan::isBufferType($_self)">,
    "a static, dense memref of a graph dtype", "::mlir::MemRefType">;

def Plan_Data
    : Attr<CPred<"::llvm::isa<::dagplan::dag::DataAttr>($_self)">, "#dag.data"> {
  let storageType = "::dagplan::dag::DataAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

class Plan_Op<string mnemonic, list<Trait> traits = [HasParent<"RankOp">]>
    : Op<Plan_Dialect, mnemonic, traits>;

class Plan_BufferOp<string mnemonic, string start = "",
                    list<Trait> traits = [HasParent<"RankOp">]>
    : Plan_Op<mnemonic, traits> {
  let results = (outs Plan_Buffer:$result);
  let assemblyFormat = start # " attr-dict `:` type($result)";
}

def Plan_RankOp : Plan_Op<"rank", [IsolatedFromAbove, SingleBlock,
                                   NoRegionArguments]> {
  let summary = "One rank's step";
  let description = [{
    `states` is as in `dag.rank`. Allocation sets the sizes of the arena and of
    one thread's scratch, and the sum of their lower bounds.
  }];
  let arguments = (ins I64Attr:$rank, Dag_States:$states,
      OptionalAttr<I64Attr>:$arena_bytes, OptionalAttr<I64Attr>:$scratch_bytes,
      OptionalAttr<I64Attr>:$max_live_bytes);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$rank `states` $states attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

def Plan_OutputsOp : Plan_Op<"outputs", [Terminator, HasParent<"RankOp">]> {
  let summary = "Names the buffers that are the rank's outputs";
  let arguments = (ins Variadic<Plan_Buffer>:$buffers, StrArrayAttr:$names);
  let assemblyFormat = "$names attr-dict ($buffers^ `:` type($buffers))?";
  let hasVerifier = 1;
}

def Plan_InputOp : Plan_BufferOp<"input", "$name (`role` $role^)?"> {
  let summary = "A buffer that is filled before the run";
  let arguments = (ins StrAttr:$name, OptionalAttr<StrAttr>:$role);
}

def Plan_ResultOp : Plan_BufferOp<"result"> {
  let summary = "A buffer that outlasts the step, for an output";
}

def Plan_ConstantOp : Plan_BufferOp<"constant"> {
  let summary = "A buffer that the plan carries";
  let arguments = (ins Plan_Data:$data);
  let assemblyFormat = "`(` $data `)` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Plan_StepOp : Plan_BufferOp<"step"> {
  let summary = "A buffer with the number of steps done";
}

def Plan_ArenaOp : Plan_BufferOp<"arena", "(`tile` $tile^)? (`at` $offset^)?"> {
  let summary = "A temporary, live from its first action to its last";
  let description = [{ One end of a message may be stored in tiles. }];
  let arguments = (ins OptionalAttr<I64Attr>:$offset,
                       OptionalAttr<DenseI64ArrayAttr>:$tile);
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::IntegerAttr":$offset),
      [{ build($_builder, $_state, type, offset, nullptr); }]>];
  let hasVerifier = 1;
}

def Plan_TileOp
    : Plan_BufferOp<"tile", "(`at` $offset^)?", [HasParent<"GroupOp">]> {
  let summary = "A part of a thread's scratch, live from launch to launch";
  let arguments = (ins OptionalAttr<I64Attr>:$offset);
}

def Plan_GroupOp : Plan_Op<"group", [HasParent<"RankOp">, SingleBlock,
                                     NoTerminator, NoRegionArguments]> {
  let summary = "Runs its launches in order for each of some independent tiles";
  let description = [{
    ```mlir
    plan.group tiles 64 flops 20480 {
      %rows = plan.tile : memref<20x16xf64>
      plan.launch #kernel(%u) -> (%rows) [1024] : (memref<1024x20xf64>) -> memref<20x16xf64>
    }
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$tiles,
                       I64Attr:$flops);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat =
      "`tiles` $tiles `flops` $flops attr-dict-with-keyword $region";
}

def Plan_LaunchOp
    : Plan_Op<"launch", [HasParent<"GroupOp">, AttrSizedOperandSegments]> {
  let summary = "Calls a kernel for one tile";
  let arguments = (ins
      AnyAttrOf<[Plan_LoopKernelAttr, Plan_TransposeKernelAttr,
                 Plan_PrefetchKernelAttr, Plan_ExternKernelAttr,
                 Plan_DeviceKernelAttr, Plan_CudaKernelAttr]>:$kernel,
      Variadic<Plan_Buffer>:$reads, Variadic<Plan_Buffer>:$writes,
      DenseI64ArrayAttr:$parameters);
  let assemblyFormat = [{
    $kernel `` `(` $reads `)` `->` `(` $writes `)` $parameters attr-dict `:`
    functional-type($reads, $writes)
  }];
  let hasVerifier = 1;
}

def Plan_CopyOp : Plan_Op<"copy", [HasParent<"RankOp">,
                                   AllTypesMatch<["from", "to"]>]> {
  let summary = "Copies a whole buffer";
  let arguments = (ins Plan_Buffer:$from, Plan_Buffer:$to);
  let assemblyFormat = "$from `to` $to attr-dict `:` type($from)";
}

def Plan_UpdateOp : Plan_Op<"update"> {
  let summary = "Writes `rows` into `array`, from `start` along `axis`";
  let arguments = (ins Plan_Buffer:$array, Plan_Buffer:$rows,
                       Plan_Buffer:$start, I64Attr:$axis);
  let assemblyFormat =
      "$array `,` $rows `at` $start `axis` $axis attr-dict `:` type(operands)";
}

def Plan_CheckOp : Plan_Op<"check"> {
  let summary = "Stops the run if any element of `failed` is true";
  let arguments = (ins Plan_Buffer:$failed, StrAttr:$message);
  let assemblyFormat = "$message $failed attr-dict `:` type($failed)";
}

def Plan_SendOp : Plan_Op<"send"> {
  let summary = "From here on, `buffer` is ready to travel to `peer`";
  let arguments = (ins Plan_Buffer:$buffer, I64Attr:$peer,
                       AnyAttrOf<[StrAttr, I64Attr]>:$tag);
  let assemblyFormat =
      "$buffer `:` type($buffer) `to` $peer `tag` $tag attr-dict";
}

def Plan_RecvOp : Plan_Op<"recv"> {
  let summary = "From here on, `buffer` must hold the message from `peer`";
  let arguments = (ins Plan_Buffer:$buffer, I64Attr:$peer,
                       AnyAttrOf<[StrAttr, I64Attr]>:$tag);
  let assemblyFormat =
      "$buffer `:` type($buffer) `from` $peer `tag` $tag attr-dict";
}

include "dagplan/Dialect/Plan/PlanPlacement.td"
include "dagplan/Dialect/Plan/PlanTransfers.td"

#endif
