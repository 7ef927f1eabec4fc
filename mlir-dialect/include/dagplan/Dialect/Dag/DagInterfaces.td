// What passes may ask of an op of the dag dialect, so that they need no lists of ops.

#ifndef DAGPLAN_DAG_INTERFACES_TD
#define DAGPLAN_DAG_INTERFACES_TD

include "mlir/IR/OpBase.td"

class Dag_OpInterface<string name> : OpInterface<name> {
  let cppNamespace = "::dagplan::dag";
}

// The op computes nothing: its result is in memory before the step begins.
def Dag_Given : NativeOpTrait<"Given"> { let cppNamespace = "::dagplan::dag"; }

// The op is a rank or a function, whose one block holds a graph.
def Dag_HoldsGraph : NativeOpTrait<"HoldsGraph"> { let cppNamespace = "::dagplan::dag"; }

def Dag_MessageOpInterface : Dag_OpInterface<"MessageOpInterface"> {
  let description = "One end of a transfer between two ranks.";
  let methods = [
    InterfaceMethod<"The rank at the other end.", "::mlir::IntegerAttr", "getPeerAttr">,
    InterfaceMethod<"A string or an integer.", "::mlir::Attribute", "getTag">,
    InterfaceMethod<"The array that travels.", "::mlir::Value", "getPayload">
  ];
}

def Dag_StorageOpInterface : Dag_OpInterface<"StorageOpInterface"> {
  let description = "An op that needs its result or some operands to be whole arrays in memory.";
  let methods = [
    InterfaceMethod<"Why the result must be in memory, if it must.",
      "::std::optional<::dagplan::dag::StorageReason>", "getResultReason", (ins), "",
      "return ::std::nullopt;">,
    InterfaceMethod<"Why this operand must be in memory, if it must.",
      "::std::optional<::dagplan::dag::StorageReason>", "getOperandReason",
      (ins "unsigned":$operand), "", "return ::std::nullopt;">
  ];
}

// These implement the interface. Each takes an expression for a StorageReason.
class Dag_StoresResult<string reason> {
  code methods = "::std::optional<StorageReason> getResultReason() { return " # reason # "; }\n";
}
class Dag_StoresOperands<string reason> {
  code methods = "::std::optional<StorageReason> getOperandReason(unsigned operand) { return "
      # reason # "; }\n";
}

#endif
