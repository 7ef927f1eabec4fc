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

    The name of an op's location is the node's id. Any op may carry these:

    | attribute | meaning |
    |---|---|
    | `dag.stored` | the graph asks for the value to be in memory |
    | `dag.materialized` | the reasons why the value is in memory |
    | `dag.label`, `dag.layout`, `dag.placement`, `dag.staging` | the node's fields of those names |
    | `dag.symbolic` | the shape was computed from `size` nodes |
    | `dag.extent_uses` | how many extents the node gave, as MPMS counts them |
    | `dag.batch` | on a send or receive, its message's batch |
    | `dag.part` | the part of the step in which the op runs |
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
}

def Dag_ExprAttr : AttrDef<Dag_Dialect, "Expr"> {
  let mnemonic = "expr";
  let summary = "A scalar program, as a flat list of typed instructions";
  let description = [{
    An instruction is `name = opcode.type[immediate](arguments)`, and the
    results follow the arrow. `Expr.h` gives each opcode's meaning.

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

def Dag_ResultsType : TypeDef<Dag_Dialect, "Results"> {
  let mnemonic = "results";
  let summary = "The named results of a call, which `dag.result` reads";
}

#endif
