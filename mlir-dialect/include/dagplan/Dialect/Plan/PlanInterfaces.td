// The interfaces through which passes ask about buffers and actions.

#ifndef DAGPLAN_PLAN_INTERFACES_TD
#define DAGPLAN_PLAN_INTERFACES_TD

include "mlir/IR/Interfaces.td"

def Plan_BufferOpInterface : OpInterface<"BufferOpInterface"> {
  let cppNamespace = "::dagplan::plan";
  let description = "An op whose one result is a new buffer.";
  let methods = [
    InterfaceMethod<"Returns the kind of memory that holds the buffer.",
                    "::dagplan::format::Space", "getSpace">,
    InterfaceMethod<"Returns the buffer's offset in memory that it shares.",
                    "::std::optional<uint64_t>", "getOffset", (ins), "",
                    "return ::std::nullopt;">,
    InterfaceMethod<"Returns the layout tile, or nothing for a dense buffer.",
                    "::std::optional<::llvm::ArrayRef<int64_t>>", "getTile",
                    (ins), "", "return ::std::nullopt;">,
    InterfaceMethod<"", "::mlir::DictionaryAttr", "getAskedAttr">,
    InterfaceMethod<"", "void", "setAskedAttr",
                    (ins "::mlir::DictionaryAttr":$specs)>,
    InterfaceMethod<"", "::dagplan::plan::PlacementAttr", "getPlacementAttr">,
    InterfaceMethod<"", "void", "setPlacementAttr",
                    (ins "::dagplan::plan::PlacementAttr":$placement)>
  ];
  let extraClassDeclaration = [{
    ::mlir::Value getBuffer() { return getOperation()->getResult(0); }
  }];
}

def Plan_ActionOpInterface : OpInterface<"ActionOpInterface"> {
  let cppNamespace = "::dagplan::plan";
  let description = [{
    An op that does something in each step. MLIR's own memory effects would let
    its generic passes erase an action that only reads, such as a check.
  }];
  let methods = [
    InterfaceMethod<"Reports each buffer that the op reads or writes, in order.",
                    "void", "visitEffects", (ins "EffectVisitor":$visit)>
  ];
}

#endif
