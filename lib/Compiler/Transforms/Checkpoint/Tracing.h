#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/Checkpoint.h"

/// The parts of `dagplan-trace-states`, for ranks without function calls.
namespace dagplan::checkpoint {

/// Each throws an Error for a declaration that contradicts itself.
format::StateLayout parseState(dag::StateAttr attr, mlir::Value input);
std::optional<format::Contract> parseContract(dag::ContractAttr attr);

/// A state's two ends, without the sends that only pass them on.
struct StateEnds {
  mlir::Value input, output;
};

/// In the order of the rank's states.
std::vector<StateEnds> findStateEnds(dag::RankOp rank);
std::vector<std::string> findWriters(const StateEnds &state);

/// The calls whose results are needed, each with the states that it is given.
using KernelCalls =
    llvm::MapVector<mlir::Operation *, std::vector<format::StateBinding>>;
KernelCalls findKernelCalls(dag::RankOp rank,
                            llvm::ArrayRef<format::StateLayout> states,
                            llvm::ArrayRef<StateEnds> ends,
                            const mlir::SymbolTable &symbols);

inline bool mayBeOutputOnly(dag::InputOp input) {
  return input.getRole().value_or("output_only") == "output_only";
}

/// From the inputs that may be output_only, and from the receives.
std::vector<format::Dependence>
traceDependences(dag::RankOp rank, llvm::ArrayRef<format::StateLayout> states,
                 llvm::ArrayRef<StateEnds> ends, const KernelCalls &calls);
/// Drops the vertices that no input feeds, nor a receive if `fromReceives`.
void pruneDependences(std::vector<format::Dependence> &vertices,
                      bool fromReceives);

std::string hashGraph(dag::RankOp rank, const mlir::SymbolTable &symbols);

} // namespace dagplan::checkpoint
