// The dag dialect itself, with its marks, attributes and types.

#ifndef DAGPLAN_DAG_ATTRS_TD
#define DAGPLAN_DAG_ATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/DialectBase.td"

def Dag_Dialect : Dialect {
  let name = "dag";
  let cppNamespace = "::dagplan::dag";
  let summary = "One time step of an array program, with value semantics";
  let description = [{
    A module holds one `dag.rank` for each rank, beside the kernels and
    functions that they call. Arrays are static tensors in C order, with NumPy's
    semantics. Their elements are `i1`, `i8` to `i64` (signed), `ui8` to `ui64`,
    `f32`, `f64`, `complex<f32>` or `complex<f64>`. Axes are never negative.

    The name of an op's location is the node's id. Ops may also carry marks,
    which record what the graph asks for and what passes have decided:

    | mark | meaning |
    |---|---|
    | `dag.stored` | The graph asks for the value to be in memory. |
    | `dag.materialized` | The value is in memory, for these reasons. |
    | `dag.label` | Reports show the node under this name. |
    | `dag.layout` | The graph asks for the array to have this `#dag.layout`. |
    | `dag.staging` | The graph asks for the send to have this `#dag.staging`. |
    | `dag.placement` | The graph asks for the array to be divided among GPUs by this spec. |
    | `dag.rows`, `dag.same_on_all_ranks` | These say how an input of a rank is spread over the ranks, as the fields of `#dag.contents` do for a state. |
    | `dag.symbolic` | The shape was computed from `size` nodes. |
    | `dag.extent_uses` | The node gave this many extents, which MPMS counts as uses. |
    | `dag.end_tile` | This end of a transfer has a tiled layout with these extents. |
    | `dag.staging_tile` | The transfer must travel in this layout tile, or dense if it is empty. |
    | `dag.batch` | The send or receive belongs to this batch. |
    | `dag.apart_world_size` | The module holds one rank that is planned apart, of a job with this many ranks. |
    | `dag.part` | The op runs in this part of the step. |
    | `dag.row_axis` | The map's group is tiled by rows, which lie along this axis of the map. |
    | `dag.wavefront` | Adjacent groups with the same number here run as one wavefront. |
    | `dag.grouped` | The maps of this rank are in `dag.group` ops. |
    | `dag.traced` | Passes record where they compute each node of this rank, which does not change the plan. |
    | `dag.inlined` | In such a rank, these nodes were inlined into the map. |

    Two more marks describe a graph that has become a `func.func`:

    | mark | meaning |
    |---|---|
    | `dag.name` | The argument or result is the input or output of this name. |
    | `dag.step` | The argument is the number of steps done. |
  }];
  let discardableAttrs = (ins
    "::mlir::UnitAttr":$stored,
    "::mlir::ArrayAttr":$materialized,
    "::mlir::StringAttr":$label,
    "LayoutAttr":$layout,
    "StagingAttr":$staging,
    "::mlir::StringAttr":$placement,
    "::mlir::StringAttr":$rows,
    "::mlir::UnitAttr":$same_on_all_ranks,
    "::mlir::UnitAttr":$symbolic,
    "::mlir::IntegerAttr":$extent_uses,
    "::mlir::DenseI64ArrayAttr":$end_tile,
    "::mlir::DenseI64ArrayAttr":$staging_tile,
    "::mlir::IntegerAttr":$batch,
    "::mlir::IntegerAttr":$apart_world_size,
    "::mlir::IntegerAttr":$part,
    "::mlir::IntegerAttr":$row_axis,
    "::mlir::IntegerAttr":$wavefront,
    "::mlir::UnitAttr":$grouped,
    "::mlir::UnitAttr":$traced,
    "::mlir::ArrayAttr":$inlined,
    "::mlir::StringAttr":$name,
    "::mlir::UnitAttr":$step);
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

def Dag_ExprAttr : AttrDef<Dag_Dialect, "Expr"> {
  let mnemonic = "expr";
  let summary = "A scalar program, as a flat list of typed instructions";
  let description = [{
    An instruction is `name = opcode.type[immediate](arguments)`, and the
    results follow the arrow. `Rules/Opcodes.def` lists the opcodes.

    ```mlir
    #dag.expr<t0 = operand.f64[0], t1 = const.f64[0.5], t2 = mul.f64(t0, t1) -> t2>
    ```
  }];
  let parameters = (ins AttrParameter<"Expr", "", "const Expr &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Dag_DataAttr : AttrDef<Dag_Dialect, "Data"> {
  let mnemonic = "data";
  let summary = "The elements of a constant in C order, without its shape";
  let description = [{
    A few elements print as a list, and more as their little-endian bytes.

    ```mlir
    #dag.data<f64 [1.0, -0.5]>
    #dag.data<i16 "0x01000200">
    ```
  }];
  let parameters = (ins "DType":$dtype,
                        StringRefParameter<"aligned for any dtype">:$bytes);
  let hasCustomAssemblyFormat = 1;
  let hasStorageCustomConstructor = 1;
}

def Dag_ParamAttr : AttrDef<Dag_Dialect, "Param"> {
  let mnemonic = "param";
  let summary = "A parameter of an external kernel";
  let description = [{
    `in` and `out` are pointers to dense data, and an `out` starts zeroed. A
    `scalar` is passed by value.

    ```mlir
    #dag.param<in "x" : tensor<10x4xf64>>
    ```
  }];
  let parameters = (ins "ParamRole":$role, "::mlir::StringAttr":$name,
                        "::mlir::RankedTensorType":$array_type);
  let hasCustomAssemblyFormat = 1;
}

// An attribute that prints as its named fields.
class Dag_Record<string name, string word> : AttrDef<Dag_Dialect, name> {
  let mnemonic = word;
  let assemblyFormat = "`<` struct(params) `>`";
}

// A record that the graph format gives as a JSON object.
class Dag_Declaration<string name, string word> : Dag_Record<name, word> {
  let extraClassDeclaration = [{
    /// Returns `attr` itself, or converts the strings and dictionaries of the
    /// graph format. Throws an Error for a bad field.
    static }] # name # [{Attr from(::mlir::Attribute attr);
  }];
}

class Dag_Int<int default> : DefaultValuedParameter<"int64_t", !cast<string>(default)>;
def Dag_Flag : DefaultValuedParameter<"bool", "false">;

def Dag_ContentsAttr : Dag_Record<"Contents", "contents"> {
  let summary = "What a checkpoint must hold of a state";
  let description = [{
    `kind` is the state's field `contents`, and `whole` says that `depends` is
    "whole". `page_bytes` is 0 unless the storage is paged. `axis`, `length`
    and `per_step` describe a prefix. `rows` names the input that holds the
    global number of each of the state's rows.
  }];
  let parameters = (ins StringRefParameter<>:$kind, Dag_Int<0>:$page_bytes, Dag_Flag:$whole,
      Dag_Int<0>:$axis, Dag_Int<0>:$length, Dag_Int<1>:$per_step,
      StringRefParameter<"", "\"\"">:$rows, Dag_Flag:$same_on_all_ranks);
}

def Dag_StateAttr : Dag_Declaration<"State", "state"> {
  let summary = "An output that is an input of the next step";
  let description = [{
    With `zeros`, the state starts as zeros and not as a given array. A state
    without `contents` cannot be saved in a checkpoint.

    ```mlir
    #dag.state<name = "u", input = "u", output = "next", contents = <kind = "value">>
    ```
  }];
  let parameters = (ins "::mlir::StringAttr":$name, "::mlir::StringAttr":$input,
      "::mlir::StringAttr":$output, Dag_Flag:$zeros, OptionalParameter<"ContentsAttr">:$contents);
}

def Dag_KernelStateAttr : Dag_Record<"KernelState", "kernel_state"> {
  let summary = "What a kernel expects of the state that it gets as `param`";
  let parameters = (ins StringRefParameter<>:$param,
      StringRefParameter<"", "\"\"">:$contents, Dag_Int<0>:$page_bytes);
}

def Dag_ContractAttr : Dag_Declaration<"Contract", "contract"> {
  let summary = "What an external kernel promises about checkpoints";
  let description = [{
    The fields are those of a kernel's `checkpoint` in the graph format.

    ```mlir
    #dag.contract<multiple_after = 4, numerics = "continuation">
    ```
  }];
  let parameters = (ins Dag_Flag:$hidden_state, Dag_Flag:$whole,
      Dag_Int<1>:$min_before, Dag_Int<1>:$multiple_before,
      Dag_Int<1>:$min_after, Dag_Int<1>:$multiple_after, Dag_Flag:$at_end,
      StringRefParameter<>:$numerics, OptionalArrayRefParameter<"KernelStateAttr">:$states);
  let assemblyFormat = [{
    `<` (`[` $states^ `]`)? struct($hidden_state, $whole, $min_before, $multiple_before,
        $min_after, $multiple_after, $at_end, $numerics) `>`
  }];
}

def Dag_GpuVersionAttr : Dag_Declaration<"GpuVersion", "cuda"> {
  let summary = "The version of an external kernel that runs on a GPU";
  let description = [{
    The source, entry and launch extents are checked when it is planned for one.
  }];
  let parameters = (ins OptionalParameter<"::mlir::StringAttr">:$source,
      OptionalParameter<"::mlir::StringAttr">:$entry, "::mlir::DenseI64ArrayAttr":$grid,
      "::mlir::DenseI64ArrayAttr":$block, OptionalParameter<"ContractAttr">:$checkpoint);
}

def Dag_LayoutAttr : Dag_Declaration<"Layout", "layout"> {
  let summary = "The order in which an array's elements are stored";
  let description = [{
    `tile` has the extents of a layout tile. A layout without one is dense.

    ```mlir
    #dag.layout<tile = [4, 1]>
    ```
  }];
  let parameters = (ins OptionalParameter<"::mlir::DenseI64ArrayAttr">:$tile);
}

def Dag_StagingAttr : Dag_Declaration<"Staging", "staging"> {
  let summary = "The layout in which a send's array travels";
  let description = [{
    Without a `layout`, the planner chooses one.

    ```mlir
    #dag.staging<layout = <tile = [4, 1]>>
    ```
  }];
  let parameters = (ins OptionalParameter<"LayoutAttr">:$layout);
}

def Dag_SharesAttr : Dag_Record<"Shares", "shares"> {
  let summary = "How an op's work is divided among the nodes that asked for it";
  let description = [{
    Each of the `nodes` is an id, and has its part of the sum of the `weights`.
    This is the metadata of a location, so it passes to the ops that replace the
    op. An op without it works only for the node that its location names.
  }];
  let parameters = (ins "::mlir::ArrayAttr":$nodes, "::mlir::DenseI32ArrayAttr":$weights);
  let genVerifyDecl = 1;
}

def Dag_InlinedAttr : Dag_Record<"Inlined", "inlined"> {
  let summary = "One place at which a node was inlined into a map";
  let description = [{
    The node is computed at `indices`, `trips` times for each element of the map.
  }];
  let parameters = (ins "::mlir::StringAttr":$node, "ExprAttr":$indices,
      "::mlir::FloatAttr":$trips);
}

// An op holds a declaration as its attribute, or as the dictionary that version 1
// of the dialect stored. Its getter always returns the attribute.
class Dag_Declared<string name> : Attr<
    CPred<"::llvm::isa<::dagplan::dag::" # name # "Attr, ::mlir::DictionaryAttr>($_self)">,
    name # "Attr"> {
  let storageType = "::mlir::Attribute";
  let returnType = "::dagplan::dag::" # name # "Attr";
  let convertFromStorage = returnType # "::from($_self)";
}

class Dag_Optional<string name> : Dag_Declared<name> { let isOptional = 1; }

def Dag_States : TypedArrayAttrBase<Dag_Declared<"State">, "a list of states"> {
  let returnType = "::llvm::SmallVector<::dagplan::dag::StateAttr>";
  let convertFromStorage = "::dagplan::dag::statesIn($_self)";
  let constBuilderCall = ?;
}

def Dag_ResultsType : TypeDef<Dag_Dialect, "Results"> {
  let mnemonic = "results";
  let summary = "The named results of a call, which `dag.result` reads";
}

#endif
