// The ops of the dag dialect: one for each kind of node, and those that hold them.

#ifndef DAGPLAN_DAG_OPS_TD
#define DAGPLAN_DAG_OPS_TD

include "dagplan/Dialect/Dag/DagAttrs.td"
include "dagplan/Dialect/Dag/DagInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Dag_Array : Type<CPred<"::dagplan::dag::isArrayType($_self)">,
    "a static tensor of a graph dtype, within the limits on axes and bytes",
    "::mlir::RankedTensorType">;

def Dag_Tag : AnyAttrOf<[StrAttr, I64Attr]>;

defvar Dag_SymbolUser = DeclareOpInterfaceMethods<SymbolUserOpInterface>;

class Dag_Typed<string start> {
  string format = start # " attr-dict `:` functional-type(operands, results)";
}

class Dag_Op<string mnemonic, list<Trait> traits = []>
    : Op<Dag_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

class Dag_ArrayOp<string mnemonic, list<Trait> traits = [Pure]>
    : Dag_Op<mnemonic, traits> {
  let results = (outs Dag_Array:$result);
}

// An op whose result is always in memory, for this StorageReason.
class Dag_StoredOp<string mnemonic, string reason, list<Trait> traits = [Pure]>
    : Dag_ArrayOp<mnemonic, traits # [Dag_StorageOpInterface]> {
  let extraClassDeclaration = Dag_StoresResult<"StorageReason::" # reason>.methods;
}

class Dag_GraphOp<string mnemonic, list<Trait> traits = []>
    : Dag_Op<mnemonic, traits # [Dag_HoldsGraph, IsolatedFromAbove, SingleBlock,
                                 NoRegionArguments]> {
  let regions = (region SizedRegion<1>:$region);
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{ OutputsOp getOutputs(); }];
  let extraClassDefinition = [{
    OutputsOp $cppClass::getOutputs() {
      return ::llvm::cast<OutputsOp>(getBody()->back());
    }
  }];
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

def Dag_RankOp : Dag_GraphOp<"rank"> {
  let summary = "One rank's time step";
  let description = [{
    Each state feeds an output back to an input of the same type.

    ```mlir
    dag.rank 0 of 1 file "step.json"
        states [ #dag.state<name = "u", input = "u", output = "next"> ] {
      %u = dag.input "u" : tensor<8xf64>
      dag.outputs ["next"] %u : tensor<8xf64>
    }
    ```
  }];
  let arguments = (ins I64Attr:$rank, I64Attr:$world_size, StrAttr:$file,
                       Dag_States:$states);
  let assemblyFormat = [{
    $rank `of` $world_size `` custom<Origin>($file, $states)
    attr-dict-with-keyword $region
  }];
}

def Dag_FunctionOp : Dag_GraphOp<"function", [Symbol]> {
  let summary = "A subgraph that `dag.call` runs";
  let description = [{
    Each `dag.input` in the body reads the parameter of its name. `rank` is the
    rank whose graph defines the function. The body sends and receives nothing.

    ```mlir
    dag.function @same ["x"] rank 0 {
      %x = dag.input "x" : tensor<8xf64>
      dag.outputs ["y"] %x : tensor<8xf64>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrArrayAttr:$params,
                       I64Attr:$rank);
  let assemblyFormat =
      "$sym_name $params `rank` $rank attr-dict-with-keyword $region";
}

def Dag_KernelOp : Dag_Op<"kernel", [Symbol]> {
  let summary = "A C function that `dag.extern` calls";
  let description = [{
    `params` are in the order of the C function `entry`. `cuda` is a `#dag.cuda`,
    and `checkpoint` is the `#dag.contract` of the C function.

    ```mlir
    dag.kernel @twice entry "twice"
        [#dag.param<scalar "x" : tensor<f64>>, #dag.param<out "y" : tensor<f64>>]
        source "void twice(double x, double *y) { *y = 2 * x; }"
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrAttr:$source,
      StrAttr:$entry, TypedArrayAttrBase<Dag_ParamAttr, "parameters">:$params,
      Dag_Optional<"GpuVersion">:$cuda, Dag_Optional<"Contract">:$checkpoint);
  let assemblyFormat =
      "$sym_name `entry` $entry $params `source` $source attr-dict";
  let extraClassDeclaration = [{
    /// The parameters that a call's operands bind, in order.
    ::llvm::SmallVector<ParamAttr> getOperandParams();
    /// The name that the graph gave. The symbol also has the rank.
    ::llvm::StringRef getNameInGraph();
    /// The version that runs on a GPU, or null.
    GpuVersionAttr getGpuVersion() { return getCuda(); }
    void setGpuVersion(GpuVersionAttr version) { setCudaAttr(version); }
    /// The name of the target that selects that version.
    ::llvm::StringRef getGpuTargetName() { return getCudaAttrName(); }
  }];
}

def Dag_OutputsOp : Dag_Op<"outputs", [Terminator, Dag_StorageOpInterface]> {
  let summary = "Names the outputs of a rank or function";
  let arguments = (ins Variadic<Dag_Array>:$values, StrArrayAttr:$names);
  let assemblyFormat = "$names attr-dict ($values^ `:` type($values))?";
  let extraClassDeclaration = Dag_StoresOperands<
      "isInFunction(*this) ? StorageReason::FunctionOutput : StorageReason::Output">.methods;
}

def Dag_GroupOp : Dag_Op<"group", [RecursiveMemoryEffects, SingleBlock, NoRegionArguments,
                                   HasParent<"RankOp">]> {
  let summary = "Maps that are computed together, one tile at a time";
  let description = [{
    The body holds maps, which may read any earlier value of the rank, and it
    yields those that are read after the group. The tiles are independent, which
    means the following.

    - If the maps have a `dag.row_axis`, all have the same number of rows, and each
      reads the group's other maps only within its own row. No reduction has bounds
      that depend on the element.
    - Otherwise all maps have one shape, and each reads the others only at its own index.

    ```mlir
    %y = dag.group {
      %s = dag.map(%x) #sin : (tensor<8xf64>) -> tensor<8xf64>
      %t = dag.map(%s) #sin : (tensor<8xf64>) -> tensor<8xf64>
      dag.yield %t : tensor<8xf64>
    } : tensor<8xf64>
    ```
  }];
  let results = (outs Variadic<Dag_Array>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region (`:` type($results)^)?";
  let hasRegionVerifier = 1;
}

def Dag_YieldOp : Dag_Op<"yield", [Pure, Terminator, HasParent<"GroupOp">]> {
  let summary = "Gives a group its results";
  let arguments = (ins Variadic<Dag_Array>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 0;
}

//===----------------------------------------------------------------------===//
// Sources
//===----------------------------------------------------------------------===//

def Dag_InputOp : Dag_ArrayOp<"input", [Dag_Given, Dag_StorageOpInterface]> {
  let summary = "An array given at run time";
  let description = [{
    The role is `fixed`, `output_only` or `stream`. A stream has the type of one
    row, and step i reads row i.

    ```mlir
    %f = dag.input "forcing" role "stream" : tensor<8xf64>
    ```
  }];
  let arguments = (ins StrAttr:$name, OptionalAttr<StrAttr>:$role);
  let assemblyFormat = "$name (`role` $role^)? attr-dict `:` type($result)";
  let extraClassDeclaration = Dag_StoresResult<
      "isInFunction(*this) ? StorageReason::Parameter : StorageReason::Input">.methods;
}

def Dag_ConstantOp : Dag_StoredOp<"constant", "Constant", [Pure, Dag_Given]> {
  let summary = "An array known at plan time";
  let description = [{
    ```mlir
    %c = dag.constant <i32 [1, 2, 3, 4]> : tensor<2x2xi32>
    ```
  }];
  let arguments = (ins Dag_DataAttr:$data);
  let assemblyFormat = "$data attr-dict `:` type($result)";
}

def Dag_SizeOp : Dag_StoredOp<"size", "Size", [Pure, Dag_Given]> {
  let summary = "A size parameter, with the value that it was given";
  let description = [{
    ```mlir
    %n = dag.size "n" = 1024 : tensor<i64>
    ```
  }];
  let arguments = (ins StrAttr:$name, I64Attr:$value);
  let assemblyFormat = "$name `=` $value attr-dict `:` type($result)";
}

def Dag_StepOp : Dag_StoredOp<"step", "Step", [Pure, Dag_Given]> {
  let summary = "The number of steps done before this one";
  let description = [{
    ```mlir
    %i = dag.step : tensor<i64>
    ```
  }];
  let assemblyFormat = "attr-dict `:` type($result)";
}

//===----------------------------------------------------------------------===//
// Computation
//===----------------------------------------------------------------------===//

def Dag_MapOp : Dag_ArrayOp<"map"> {
  let summary = "Evaluates one scalar expression for each element";
  let description = [{
    The expression has one result, of the map's dtype, and converts explicitly.

    ```mlir
    %y = dag.map(%x) <t0 = operand.f64[0], t1 = sin.f64(t0) -> t1>
        : (tensor<8xf64>) -> tensor<8xf64>
    ```
  }];
  let arguments = (ins Variadic<Dag_Array>:$inputs, Dag_ExprAttr:$expr);
  let assemblyFormat = Dag_Typed<"`(` $inputs `)` $expr">.format;
  let hasFolder = 1;
}

def Dag_EinsumOp : Dag_ArrayOp<"einsum"> {
  let summary = "A sum of products, as `numpy.einsum`";
  let description = [{
    The spec has an arrow and a letter for every axis. An axis of extent 1
    broadcasts. The dtype is the promotion of all operands'.

    ```mlir
    %y = dag.einsum "ij,ej->ei" %d, %u
        : (tensor<3x4xf64>, tensor<9x4xf64>) -> tensor<9x3xf64>
    ```
  }];
  let arguments = (ins Variadic<Dag_Array>:$inputs, StrAttr:$spec);
  let assemblyFormat = Dag_Typed<"$spec $inputs">.format;
  let hasFolder = 1;
}

def Dag_StackOp : Dag_ArrayOp<"stack"> {
  let summary = "Joins arrays of one shape along a new axis";
  let description = [{
    ```mlir
    %y = dag.stack %a, %b axis 0 : (tensor<3xf32>, tensor<3xf64>) -> tensor<2x3xf64>
    ```
  }];
  let arguments = (ins Variadic<Dag_Array>:$inputs, I64Attr:$axis);
  let assemblyFormat = Dag_Typed<"$inputs `axis` $axis">.format;
}

def Dag_ConcatenateOp : Dag_ArrayOp<"concatenate"> {
  let summary = "Joins arrays along an axis that they have";
  let description = [{
    ```mlir
    %y = dag.concatenate %a, %b axis 0 : (tensor<3xf64>, tensor<2xf64>) -> tensor<5xf64>
    ```
  }];
  let arguments = (ins Variadic<Dag_Array>:$inputs, I64Attr:$axis);
  let assemblyFormat = Dag_Typed<"$inputs `axis` $axis">.format;
  let hasFolder = 1;
}

def Dag_RollOp : Dag_ArrayOp<"roll"> {
  let summary = "Moves element i of an axis to i + shift, around the end";
  let description = [{
    The shift is 0, or positive and less than the extent.

    ```mlir
    %y = dag.roll %x by 7 axis 0 : (tensor<8xf64>) -> tensor<8xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$input, I64Attr:$shift, I64Attr:$axis);
  let assemblyFormat = Dag_Typed<"$input `by` $shift `axis` $axis">.format;
  let hasFolder = 1;
}

def Dag_TransposeOp : Dag_ArrayOp<"transpose"> {
  let summary = "Makes the operand's axis `axes[k]` the result's axis k";
  let description = [{
    ```mlir
    %y = dag.transpose %x [1, 0] : (tensor<2x3xf64>) -> tensor<3x2xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$input, DenseI64ArrayAttr:$axes);
  let assemblyFormat = Dag_Typed<"$input $axes">.format;
  let hasFolder = 1;
}

def Dag_ReshapeOp : Dag_ArrayOp<"reshape"> {
  let summary = "The same elements in another shape, in C or Fortran order";
  let description = [{
    ```mlir
    %y = dag.reshape %x fortran : (tensor<6xf64>) -> tensor<2x3xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$input, UnitAttr:$fortran);
  let assemblyFormat = Dag_Typed<"$input (`fortran` $fortran^)?">.format;
  let hasFolder = 1;
}

def Dag_IndexOp : Dag_ArrayOp<"index"> {
  let summary = "NumPy's basic and advanced indexing";
  let description = [{
    `index` has one entry for each axis: an integer in range, a slice in range
    (stored as `array<i64: start, count, step>`), or `"$k"` for the integer
    array that is operand k. Negative elements of an array wrap.

    ```mlir
    %y = dag.index %x, %i [2, from 1 count 3 step 2, "$1"]
        : (tensor<4x8x5xf64>, tensor<7xi32>) -> tensor<7x3xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$input, Variadic<Dag_Array>:$arrays,
                       ArrayAttr:$index);
  let assemblyFormat =
      Dag_Typed<"$input (`,` $arrays^)? custom<Index>($index)">.format;
  let hasFolder = 1;
}

def Dag_UpdateOp : Dag_ArrayOp<"update"> {
  let summary = "An array with some rows replaced";
  let description = [{
    `rows` has the array's extents off `axis`, and is converted to its dtype.

    ```mlir
    %y = dag.update %x, %rows at %start axis 0
        : (tensor<8x3xf64>, tensor<1x3xf64>, tensor<i64>) -> tensor<8x3xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$input, Dag_Array:$rows, Dag_Array:$start,
                       I64Attr:$axis);
  let assemblyFormat =
      Dag_Typed<"$input `,` $rows `at` $start `axis` $axis">.format;
}

def Dag_AssignOp : Dag_ArrayOp<"assign"> {
  let summary = "A copy of an array after `array[index] = value`";
  let description = [{
    `index` is as in `dag.index`, but has only integers and slices. The value
    broadcasts to the selected elements, and is converted to the array's dtype.

    ```mlir
    %y = dag.assign %x, %v [2, from 1 count 3 step 2]
        : (tensor<4x8xf64>, tensor<3xf32>) -> tensor<4x8xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$input, Dag_Array:$value, ArrayAttr:$index);
  let assemblyFormat = Dag_Typed<"$input `,` $value custom<Index>($index)">.format;
}

def Dag_ScatterOp : Dag_ArrayOp<"scatter"> {
  let summary = "A copy of an array with values added to, or put in, the indexed rows";
  let description = [{
    Row k of `values` goes to row `indices[k]`, and is converted to the array's
    dtype. Negative indices wrap. `combine` is `"add"`, or `"replace"`, with which
    the last value for a row wins.

    ```mlir
    %y = dag.scatter "add" %x, %indices, %values
        : (tensor<8x3xf64>, tensor<5xi32>, tensor<5x3xf64>) -> tensor<8x3xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$input, Dag_Array:$indices, Dag_Array:$values,
                       StrAttr:$combine);
  let assemblyFormat = Dag_Typed<"$combine $input `,` $indices `,` $values">.format;
}

class Dag_AlongAxisOp<string mnemonic> : Dag_ArrayOp<mnemonic> {
  let arguments = (ins Dag_Array:$input, I64Attr:$axis);
  let assemblyFormat = Dag_Typed<"$input `axis` $axis">.format;
}

def Dag_CumsumOp : Dag_AlongAxisOp<"cumsum"> {
  let summary = "The cumulative sums along an axis, as `numpy.cumsum`";
  let description = [{
    ```mlir
    %y = dag.cumsum %x axis 1 : (tensor<2x3xi8>) -> tensor<2x3xi64>
    ```
  }];
}

def Dag_ArgminOp : Dag_AlongAxisOp<"argmin"> {
  let summary = "The position of the first NaN along an axis, or else of the first minimum";
  let description = [{
    ```mlir
    %y = dag.argmin %x axis 1 : (tensor<2x3xf64>) -> tensor<2xi64>
    ```
  }];
}

def Dag_ArgmaxOp : Dag_AlongAxisOp<"argmax"> {
  let summary = "The position of the first NaN along an axis, or else of the first maximum";
  let description = [{
    ```mlir
    %y = dag.argmax %x axis 1 : (tensor<2x3xf64>) -> tensor<2xi64>
    ```
  }];
}

def Dag_CsrMatmulOp : Dag_StoredOp<"csr_matmul", "SparseProduct"> {
  let summary = "A sparse matrix times an array, along the array's first axis";
  let description = [{
    ```mlir
    %y = dag.csr_matmul %values, %columns, %starts, %x
        : (tensor<9xf64>, tensor<9xi32>, tensor<5xi32>, tensor<6x2xf64>) -> tensor<4x2xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$values, Dag_Array:$columns,
                       Dag_Array:$row_starts, Dag_Array:$x);
  let assemblyFormat =
      Dag_Typed<"$values `,` $columns `,` $row_starts `,` $x">.format;
}

def Dag_CheckOp : Dag_Op<"check"> {
  let summary = "Stops the run if any element of `failed` is true";
  let description = [{
    ```mlir
    dag.check "an index is out of range" %failed : tensor<8xi1>
    ```
  }];
  let arguments = (ins Dag_Array:$failed, StrAttr:$message);
  let assemblyFormat = "$message $failed attr-dict `:` type($failed)";
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

def Dag_RecvOp : Dag_ArrayOp<"recv", [Dag_MessageOpInterface, Dag_StorageOpInterface]> {
  let summary = "An array from another rank";
  let description = [{
    ```mlir
    %halo = dag.recv from 1 tag "u" -> tensor<4xf64>
    ```
  }];
  let arguments = (ins I64Attr:$source, Dag_Tag:$tag);
  let assemblyFormat =
      "`from` $source `tag` custom<Tag>($tag) attr-dict `->` type($result)";
  let hasVerifier = 0;
  let extraClassDeclaration = Dag_StoresResult<"StorageReason::Received">.methods # [{
    ::mlir::IntegerAttr getPeerAttr() { return getSourceAttr(); }
    ::mlir::Value getPayload() { return getResult(); }
  }];
}

def Dag_SendOp : Dag_Op<"send", [Dag_MessageOpInterface, Dag_StorageOpInterface]> {
  let summary = "Sends an array to another rank";
  let description = [{
    It runs whether or not it is used. Its result is `passed`, if it has one.

    ```mlir
    dag.send %edge to 1 tag "u" : (tensor<4xf64>) -> ()
    %v = dag.send %edge, %u to 2 tag 7 : (tensor<4xf64>, tensor<8xf64>) -> tensor<8xf64>
    ```
  }];
  let arguments = (ins Dag_Array:$data, Optional<Dag_Array>:$passed,
                       I64Attr:$dest, Dag_Tag:$tag);
  let results = (outs Optional<Dag_Array>:$result);
  let assemblyFormat =
      Dag_Typed<"$data (`,` $passed^)? `to` $dest `tag` custom<Tag>($tag)">.format;
  let extraClassDeclaration = Dag_StoresOperands<
      "operand == 0 ? ::std::optional(StorageReason::Sent) : ::std::nullopt">.methods # [{
    ::mlir::IntegerAttr getPeerAttr() { return getDestAttr(); }
    ::mlir::Value getPayload() { return getData(); }
  }];
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

def Dag_ExternOp : Dag_Op<"extern", [Pure, Dag_SymbolUser, Dag_StorageOpInterface]> {
  let summary = "Calls a `dag.kernel`";
  let description = [{
    The operands bind the parameters that are not `out`. Each has its
    parameter's shape, and is converted to its dtype.

    ```mlir
    %r = dag.extern @twice(%x) : (tensor<f64>) -> !dag.results
    ```
  }];
  let arguments = (ins Variadic<Dag_Array>:$inputs, FlatSymbolRefAttr:$kernel);
  let results = (outs Dag_ResultsType:$result);
  let assemblyFormat = Dag_Typed<"$kernel `(` $inputs `)`">.format;
  let extraClassDeclaration = Dag_StoresOperands<"StorageReason::KernelOperand">.methods;
  let hasVerifier = 0;
}

def Dag_CallOp : Dag_Op<"call", [Pure, Dag_SymbolUser, Dag_StorageOpInterface]> {
  let summary = "Calls a `dag.function`";
  let description = [{
    Each operand has the shape of the inputs that read it, and is converted to
    their dtype.

    ```mlir
    %r = dag.call @same(%x) : (tensor<8xf64>) -> !dag.results
    ```
  }];
  let arguments = (ins Variadic<Dag_Array>:$inputs,
                       FlatSymbolRefAttr:$function);
  let results = (outs Dag_ResultsType:$result);
  let assemblyFormat = Dag_Typed<"$function `(` $inputs `)`">.format;
  let extraClassDeclaration = Dag_StoresOperands<"StorageReason::CallOperand">.methods;
  let hasVerifier = 0;
}

def Dag_ResultOp : Dag_StoredOp<"result", "CallResult", [Pure, Dag_SymbolUser]> {
  let summary = "One named result of a `dag.extern` or `dag.call`";
  let description = [{
    ```mlir
    %y = dag.result "y" of %r : tensor<8xf64>
    ```
  }];
  let arguments = (ins Dag_ResultsType:$call, StrAttr:$name);
  let assemblyFormat = "$name `of` $call attr-dict `:` type($result)";
}

#endif
