#ifndef DAGPLAN_DAG_OPS_TD
#define DAGPLAN_DAG_OPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Dag_Dialect : Dialect {
  let name = "dag";
  let cppNamespace = "::dagplan::dag";
  let summary = "One time step of an array program, with value semantics";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Dag_ExprAttr : AttrDef<Dag_Dialect, "Expr"> {
  let mnemonic = "expr";
  let parameters = (ins AttrParameter<"Expr", "", "const Expr &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Dag_DataAttr : AttrDef<Dag_Dialect, "Data"> {
  let mnemonic = "data";
  let summary = "The elements of a constant in C order, without its shape";
  let parameters = (ins "DType":$dtype, StringRefParameter<>:$bytes);
  let hasCustomAssemblyFormat = 1;
}

def Dag_ResultsType : TypeDef<Dag_Dialect, "Results"> {
  let mnemonic = "results";
}

defvar Dag_Array = AnyStaticShapeTensor;

class Dag_Op<string mnemonic, list<Trait> traits = []>
    : Op<Dag_Dialect, mnemonic, traits>;

class Dag_ArrayOp<string mnemonic, list<Trait> traits = [Pure]>
    : Dag_Op<mnemonic, traits> {
  let results = (outs Dag_Array:$result);
}

def Dag_RankOp : Dag_Op<"rank", [IsolatedFromAbove, SingleBlock]> {
  let arguments = (ins I64Attr:$rank, I64Attr:$world_size, StrAttr:$file,
                       DictArrayAttr:$states);
  let regions = (region SizedRegion<1>:$region);
}
def Dag_OutputsOp : Dag_Op<"outputs", [Terminator]> {
  let arguments = (ins Variadic<Dag_Array>:$values, StrArrayAttr:$names);
}
def Dag_InputOp : Dag_ArrayOp<"input", []> {
  let arguments = (ins StrAttr:$name, OptionalAttr<StrAttr>:$role);
}
def Dag_ConstantOp : Dag_ArrayOp<"constant"> {
  let arguments = (ins Dag_DataAttr:$data);
}
def Dag_SizeOp : Dag_ArrayOp<"size"> {
  let arguments = (ins StrAttr:$name, I64Attr:$value);
}
def Dag_StepOp : Dag_ArrayOp<"step">;
def Dag_MapOp : Dag_ArrayOp<"map"> {
  let arguments = (ins Variadic<Dag_Array>:$inputs, Dag_ExprAttr:$expr);
}
def Dag_EinsumOp : Dag_ArrayOp<"einsum"> {
  let arguments = (ins Variadic<Dag_Array>:$inputs, StrAttr:$spec);
}
def Dag_StackOp : Dag_ArrayOp<"stack"> {
  let arguments = (ins Variadic<Dag_Array>:$inputs, I64Attr:$axis);
}
def Dag_ConcatenateOp : Dag_ArrayOp<"concatenate"> {
  let arguments = (ins Variadic<Dag_Array>:$inputs, I64Attr:$axis);
}
def Dag_RollOp : Dag_ArrayOp<"roll"> {
  let arguments = (ins Dag_Array:$input, I64Attr:$shift, I64Attr:$axis);
}
def Dag_TransposeOp : Dag_ArrayOp<"transpose"> {
  let arguments = (ins Dag_Array:$input, DenseI64ArrayAttr:$axes);
}
def Dag_ReshapeOp : Dag_ArrayOp<"reshape"> {
  let arguments = (ins Dag_Array:$input, UnitAttr:$fortran);
}
def Dag_IndexOp : Dag_ArrayOp<"index"> {
  let arguments = (ins Dag_Array:$input, Variadic<Dag_Array>:$arrays,
                       ArrayAttr:$index);
}
def Dag_UpdateOp : Dag_ArrayOp<"update"> {
  let arguments = (ins Dag_Array:$input, Dag_Array:$rows, Dag_Array:$start,
                       I64Attr:$axis);
}
def Dag_CsrMatmulOp : Dag_ArrayOp<"csr_matmul"> {
  let arguments = (ins Dag_Array:$values, Dag_Array:$columns,
                       Dag_Array:$row_starts, Dag_Array:$x);
}
def Dag_RecvOp : Dag_ArrayOp<"recv", []> {
  let arguments = (ins I64Attr:$source, AnyAttr:$tag);
}
def Dag_SendOp : Dag_Op<"send"> {
  let arguments = (ins Dag_Array:$data, Optional<Dag_Array>:$passed,
                       I64Attr:$dest, AnyAttr:$tag);
  let results = (outs Optional<Dag_Array>:$result);
}
def Dag_ExternOp : Dag_Op<"extern", [Pure]> {
  let arguments = (ins Variadic<Dag_Array>:$inputs, FlatSymbolRefAttr:$kernel);
  let results = (outs Dag_ResultsType:$result);
}
def Dag_ResultOp : Dag_ArrayOp<"result"> {
  let arguments = (ins Dag_ResultsType:$call, StrAttr:$name);
}
def Dag_CheckOp : Dag_Op<"check"> {
  let summary = "Stops the run if any element of `failed` is true";
  let arguments = (ins StaticShapeTensorOf<[I1]>:$failed, StrAttr:$message);
}

#endif
