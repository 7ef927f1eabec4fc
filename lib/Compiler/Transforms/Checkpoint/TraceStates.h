// The analyses that make up `dagplan-trace-states`. They need a rank whose
// function calls are inlined.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/Checkpoint.h"

namespace dagplan::checkpoint {

/// These throw an Error for a declaration that contradicts itself.
format::StateLayout parseState(dag::StateAttr attr, mlir::Value input);
std::optional<format::Contract> parseContract(dag::ContractAttr attr);

/// Returns the inputs that say how they are spread over the ranks, without
/// their roles.
std::vector<format::InputRole> findDistributedInputs(dag::RankOp rank);

/// A state's input and output, looking through sends that only pass a value on.
struct StateEnds {
  mlir::Value input, output;
};

/// Returns one entry for each of the rank's states, in order.
std::vector<StateEnds> findStateEnds(dag::RankOp rank);
/// Returns the ids of the nodes that write the state's next value, in order.
std::vector<std::string> findWriters(const StateEnds &state);

/// The kernel calls whose results are needed, each with the states that it is
/// given.
using KernelCalls =
    llvm::MapVector<mlir::Operation *, std::vector<format::StateBinding>>;
KernelCalls findKernelCalls(dag::RankOp rank,
                            llvm::ArrayRef<format::StateLayout> states,
                            llvm::ArrayRef<StateEnds> ends,
                            const mlir::SymbolTable &symbols);

inline bool mayBeOutputOnly(dag::InputOp input) {
  return input.getRole().value_or("output_only") == "output_only";
}

/// Returns the paths to states and sends from the receives and from the inputs
/// that may be output_only. A vertex feeds only vertices that come before it.
std::vector<format::Dependence>
traceDependences(dag::RankOp rank, llvm::ArrayRef<format::StateLayout> states,
                 llvm::ArrayRef<StateEnds> ends, const KernelCalls &calls);
/// Keeps the vertices that an input reaches and, if `fromReceives`, those that
/// a receive reaches.
void pruneDependences(std::vector<format::Dependence> &vertices,
                      bool fromReceives);

std::string hashGraph(dag::RankOp rank, const mlir::SymbolTable &symbols);

} // namespace dagplan::checkpoint
