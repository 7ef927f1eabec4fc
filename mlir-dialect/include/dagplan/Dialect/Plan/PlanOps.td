// The ops of the plan dialect: a rank, its buffers and its actions.

#ifndef DAGPLAN_PLAN_OPS_TD
#define DAGPLAN_PLAN_OPS_TD

include "dagplan/Dialect/Dag/DagAttrs.td"
include "dagplan/Dialect/Plan/PlanBase.td"
include "dagplan/Dialect/Plan/PlanCheckpoints.td"
include "dagplan/Dialect/Plan/PlanInterfaces.td"
include "dagplan/Dialect/Plan/PlanKernels.td"
include "dagplan/Dialect/Plan/PlanDeviceKernels.td"
include "dagplan/Dialect/Plan/PlanPlacement.td"

def Plan_Buffer : Type<CPred<"::dagplan::plan::isBufferType($_self)">,
    "a static, dense memref of a graph dtype", "::mlir::MemRefType">;

def Plan_Data
    : Attr<CPred<"::llvm::isa<::dagplan::dag::DataAttr>($_self)">, "#dag.data"> {
  let storageType = "::dagplan::dag::DataAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

def Plan_Tag : AnyAttrOf<[StrAttr, I64Attr]>;
def Plan_Positive : ConfinedAttr<I64Attr, [IntPositive]>;

defvar inRank = [HasParent<"RankOp">];
defvar acts = [DeclareOpInterfaceMethods<Plan_ActionOpInterface>];

class Plan_Op<string mnemonic, list<Trait> traits>
    : Op<Plan_Dialect, mnemonic, traits>;

// An op that has attributes. Bytecode stores them by name, so an optional one
// can be added without a new version. The hook that MLIR offers for default
// attributes is the one place that ops pass through from text and from
// bytecode, so it upgrades the attributes of release 0.1.
class Plan_AttributedOp<string mnemonic, list<Trait> traits>
    : Plan_Op<mnemonic, traits> {
  code members = "";
  let useCustomPropertiesEncoding = 1;
  let extraClassDeclaration = members # [{
    static void populateDefaultAttrs(const ::mlir::OperationName &name,
                                     ::mlir::NamedAttrList &attrs);
  }];
  let extraClassDefinition = [{
    void $cppClass::populateDefaultAttrs(const ::mlir::OperationName &name,
                                         ::mlir::NamedAttrList &attrs) {
      upgradeAttributes(name, attrs);
    }
    ::llvm::LogicalResult $cppClass::readProperties(
        ::mlir::DialectBytecodeReader &reader, ::mlir::OperationState &state) {
      return readPropertiesByName(reader, state.name,
                                  &state.getOrAddProperties<Properties>());
    }
    void $cppClass::writeProperties(::mlir::DialectBytecodeWriter &writer) {
      writer.writeOptionalAttribute(getOperation()->getPropertiesAsAttribute());
    }
  }];
}

class Plan_BufferOp<string mnemonic, string space, dag attrs = (ins),
                    string start = "", list<Trait> traits = inRank>
    : Plan_AttributedOp<mnemonic, traits # [Plan_BufferOpInterface]> {
  let arguments = !con(attrs, (ins OptionalAttr<Plan_AskedSpecs>:$asked,
                                   OptionalAttr<Plan_PlacementAttr>:$placement));
  let results = (outs Plan_Buffer:$result);
  let assemblyFormat = start # " attr-dict `:` type($result)";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Type":$type), "$_state.addTypes(type);">];
  let members = "static auto getSpace() { return ::dagplan::format::Space::" # space # "; }";
}

def Plan_RankOp : Plan_AttributedOp<"rank", [IsolatedFromAbove, SingleBlock,
                                             NoRegionArguments]> {
  let summary = "One rank's step";
  let description = [{
    `states` is as in `dag.rank`. Passes add the optional attributes:

    | attribute | pass | meaning |
    |---|---|---|
    | `devices` | `dagplan-place` | the rank has several GPUs, and each buffer has a `placement` |
    | `arena_bytes`, `scratch_bytes` | `dagplan-allocate` | the sizes of the arena and of one thread's tile scratch |
    | `max_live_bytes` | `dagplan-allocate` | a lower bound on the sum of those two |
    | `constant_bytes` | `dagplan-pack-constants` | the size of the constants, each of which has an offset |
    | `arena_pages`, `constant_pages` | the same two | the device of each page |
    | `checkpoint` | `dagplan-trace-states`, `dagplan-derive-checkpoint` | what a checkpoint must hold |

    Until it is placed, a buffer can have `asked`, which gives the specs that
    its nodes ask for, by their ids.
  }];
  let arguments = (ins I64Attr:$rank, Dag_States:$states,
      OptionalAttr<I64Attr>:$arena_bytes, OptionalAttr<I64Attr>:$scratch_bytes,
      OptionalAttr<I64Attr>:$max_live_bytes, OptionalAttr<I64Attr>:$constant_bytes,
      OptionalAttr<Plan_DevicesAttr>:$devices,
      OptionalAttr<Plan_PageRuns>:$arena_pages,
      OptionalAttr<Plan_PageRuns>:$constant_pages,
      OptionalAttr<Plan_RankCheckpointAttr>:$checkpoint);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$rank `states` $states attr-dict-with-keyword $region";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::dagplan::dag::RankOp":$source)>];
  let members = "OutputsOp getOutputs();";
  let hasRegionVerifier = 1;
}

def Plan_OutputsOp : Plan_AttributedOp<"outputs", inRank # acts # [Terminator]> {
  let summary = "Names the buffers that are the rank's outputs";
  let arguments = (ins Variadic<Plan_Buffer>:$buffers, StrArrayAttr:$names);
  let assemblyFormat = "$names attr-dict ($buffers^ `:` type($buffers))?";
  let members = "::llvm::DenseMap<::mlir::Attribute, ::mlir::Value> getBuffersByName();";
  let hasVerifier = 1;
}

def Plan_InputOp : Plan_BufferOp<"input", "Input",
    (ins StrAttr:$name, OptionalAttr<StrAttr>:$role), "$name (`role` $role^)?"> {
  let summary = "A buffer that is filled before the run";
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::StringAttr":$name,
                                 "::mlir::StringAttr":$role), [{
    $_state.addTypes(type);
    $_state.getOrAddProperties<Properties>().name = name;
    $_state.getOrAddProperties<Properties>().role = role;
  }]>];
  let hasVerifier = 1;
}

def Plan_ResultOp : Plan_BufferOp<"result", "Output"> {
  let summary = "A buffer that holds an output, and so outlasts the step";
}

def Plan_StateCopyOp
    : Plan_BufferOp<"state_copy", "Output", (ins StrAttr:$state), "$state"> {
  let summary = "A buffer that a state uses in place of its output's";
  let description = [{
    Between steps, a state's input and output swap buffers. If several states
    have the same output, all but the first need a copy of it.
  }];
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::StringAttr":$state), [{
    $_state.addTypes(type);
    $_state.getOrAddProperties<Properties>().state = state;
  }]>];
}

def Plan_ConstantOp : Plan_BufferOp<"constant", "Constant",
    (ins Plan_Data:$data, OptionalAttr<I64Attr>:$offset),
    "`(` $data `)` (`at` $offset^)?"> {
  let summary = "A buffer whose contents are stored in the plan";
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::dagplan::dag::DataAttr":$data), [{
    $_state.addTypes(type);
    $_state.getOrAddProperties<Properties>().data = data;
  }]>];
  let hasVerifier = 1;
}

def Plan_StepOp : Plan_BufferOp<"step", "Step"> {
  let summary = "A buffer that holds the number of steps done";
}

def Plan_ArenaOp : Plan_BufferOp<"arena", "Arena",
    (ins OptionalAttr<I64Attr>:$offset, OptionalAttr<DenseI64ArrayAttr>:$tile),
    "(`tile` $tile^)? (`at` $offset^)?"> {
  let summary = "A temporary, which is live from its first action to its last";
  let description = "An array that is sent or received can have a layout `tile`.";
  let hasVerifier = 1;
}

def Plan_TileOp : Plan_BufferOp<"tile", "Tile", (ins OptionalAttr<I64Attr>:$offset),
                                "(`at` $offset^)?", [HasParent<"GroupOp">]> {
  let summary = "A buffer in the tile scratch, which is live from its first launch to its last";
}

def Plan_GroupOp : Plan_AttributedOp<"group",
    inRank # acts # [SingleBlock, NoTerminator, NoRegionArguments]> {
  let summary = "Runs its launches in order for each of its tiles";
  let description = [{
    `flops` and `traffic_bytes` are estimates for all tiles together. A group of
    a rank with several GPUs has `shares`. `untouched_bytes` counts the parts of
    its buffers that no launch reads or writes, as when it gathers a few rows.

    ```mlir
    plan.group tiles 64 flops 20480 {
      %rows = plan.tile : memref<20x16xf64>
      plan.launch #kernel(%u) -> (%rows) [1024] : (memref<1024x20xf64>) -> memref<20x16xf64>
    }
    ```
  }];
  let arguments = (ins Plan_Positive:$tiles, I64Attr:$flops,
      OptionalAttr<I64Attr>:$traffic_bytes, OptionalAttr<Plan_SharesAttr>:$shares,
      OptionalAttr<Plan_Positive>:$untouched_bytes);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat =
      "`tiles` $tiles `flops` $flops attr-dict-with-keyword $region";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "int64_t":$tiles, "int64_t":$flops), [{
    $_state.addRegion();
    $_state.getOrAddProperties<Properties>().tiles = $_builder.getI64IntegerAttr(tiles);
    $_state.getOrAddProperties<Properties>().flops = $_builder.getI64IntegerAttr(flops);
  }]>];
  let hasVerifier = 1;
}

def Plan_WorkAttr : Plan_Attr<"Work", "work"> {
  let summary = "How many elements of a graph node a launch computes";
  let description = [{
    One node can become several ops, and `op` is any attribute that tells them
    apart. A reduction has 0 `elements`.
  }];
  let parameters = (ins "::mlir::StringAttr":$node, "::mlir::Attribute":$op,
                        "::mlir::FloatAttr":$elements);
}

def Plan_LaunchOp : Plan_AttributedOp<"launch",
    [HasParent<"GroupOp">, AttrSizedOperandSegments] # acts> {
  let summary = "Calls a kernel for one tile";
  let description = [{
    A launch of a `#plan.device_kernel` tells `dagplan-place` how its work is
    divided. It computes `rows` rows, `tile_rows` of them in each tile. For each
    buffer, `follows` has the axis whose index may rise in proportion to the
    row, or -1. `computes` is present only when planning for `dagplan explain`.

    With a `warm_up`, later tiles read what the launch writes to the tile scratch.
    A thread that starts at a tile first runs the launch for that many tiles before it.
  }];
  let arguments = (ins
      AnyAttrOf<[Plan_LoopKernelAttr, Plan_TransposeKernelAttr,
                 Plan_PrefetchKernelAttr, Plan_ExternKernelAttr,
                 Plan_DeviceKernelAttr, Plan_GpuExternKernelAttr]>:$kernel,
      Variadic<Plan_Buffer>:$reads, Variadic<Plan_Buffer>:$writes,
      DenseI64ArrayAttr:$parameters, OptionalAttr<Plan_Positive>:$rows,
      OptionalAttr<Plan_Positive>:$tile_rows, OptionalAttr<DenseI64ArrayAttr>:$follows,
      OptionalAttr<TypedArrayAttrBase<Plan_WorkAttr, "list of #plan.work">>:$computes,
      OptionalAttr<Plan_FootprintAttr>:$footprint, OptionalAttr<Plan_Positive>:$warm_up);
  let assemblyFormat = [{
    $kernel `` `(` $reads `)` `->` `(` $writes `)` $parameters attr-dict `:`
    functional-type($reads, $writes)
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Attribute":$kernel, "::mlir::ValueRange":$reads,
      "::mlir::ValueRange":$writes, "::llvm::ArrayRef<int64_t>":$parameters)>];
  let hasVerifier = 1;
}

def Plan_EarlyTilesOp : Plan_AttributedOp<"early_tiles", inRank # acts> {
  let summary = "Runs tiles of a later group while messages are on their way";
  let description = [{
    The group is the next one, after `skip` others. `runs` has the first tile
    and the end of each run of tiles that need nothing from the `withheld`
    buffers, in place of which they read `zeros`. They run until the receives
    before the group have arrived, and the group then runs the tiles that remain.

    ```mlir
    plan.early_tiles [1, 64] skip 0 zeros %zeros without(%halo) : memref<160xui8>, memref<20xf64>
    ```
  }];
  let arguments = (ins DenseI64ArrayAttr:$runs,
      ConfinedAttr<I64Attr, [IntNonNegative]>:$skip, Plan_Buffer:$zeros,
      Variadic<Plan_Buffer>:$withheld);
  let assemblyFormat = [{
    $runs `skip` $skip `zeros` $zeros `without` `(` $withheld `)` attr-dict `:`
    type(operands)
  }];
  let members = [{
    /// Returns null if there is no such group.
    GroupOp findGroup();
  }];
  let hasVerifier = 1;
}

def Plan_CopyOp : Plan_Op<"copy", inRank # acts # [AllTypesMatch<["from", "to"]>]> {
  let summary = "Copies a whole buffer";
  let arguments = (ins Plan_Buffer:$from, Plan_Buffer:$to);
  let assemblyFormat = "$from `to` $to attr-dict `:` type($from)";
}

def Plan_UpdateOp : Plan_AttributedOp<"update", inRank # acts> {
  let summary = "Writes `rows` into `array`, from `start` along `axis`";
  let arguments = (ins Plan_Buffer:$array, Plan_Buffer:$rows,
                       Plan_Buffer:$start, I64Attr:$axis);
  let assemblyFormat =
      "$array `,` $rows `at` $start `axis` $axis attr-dict `:` type(operands)";
}

def Plan_CheckOp : Plan_AttributedOp<"check", inRank # acts> {
  let summary = "Stops the run if any element of `failed` is true";
  let arguments = (ins Plan_Buffer:$failed, StrAttr:$message);
  let assemblyFormat = "$message $failed attr-dict `:` type($failed)";
}

include "dagplan/Dialect/Plan/PlanTransfers.td"

#endif
