// Records what the graph as written says about checkpoints, before any
// rewriting loses it.

#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h"

#include "TraceStates.h"
#include "dagplan/Support/Error.h"

#include "mlir/IR/Threading.h"

using namespace mlir;

namespace dagplan::checkpoint {
#define GEN_PASS_DEF_TRACESTATES
#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h.inc"

namespace {

/// Returns whether some input's role depends on whether it reaches a state.
bool hasUndecidedRole(dag::RankOp rank) {
  DenseSet<Attribute> ofStates;
  for (dag::StateAttr state : rank.getStates())
    ofStates.insert(state.getInput());
  return llvm::any_of(rank.getOps<dag::InputOp>(), [&](dag::InputOp input) {
    return mayBeOutputOnly(input) && !ofStates.contains(input.getNameAttr());
  });
}

struct TraceStatesPass : impl::TraceStatesBase<TraceStatesPass> {
  using Base::Base;
  using Kernels = DenseMap<Attribute, format::SelectedKernel>;
  /// Each of these takes a walk over the whole graph, so it is found only if
  /// needed.
  struct Needs {
    bool graphHash, dependences;
  };

  LogicalResult selectKernels(Kernels &kernels) {
    for (auto kernel : getOperation().getOps<dag::KernelOp>())
      try {
        dag::GpuVersionAttr version = kernel.getGpuVersion();
        auto onHost = parseContract(kernel.getCheckpoint());
        auto onDevice =
            parseContract(version ? version.getCheckpoint() : nullptr);
        bool usesDevice =
            version && kernel.getGpuTargetName() == target.getValue();
        kernels[kernel.getSymNameAttr()] = {
            kernel.getNameInGraph().str(), usesDevice ? target.getValue() : "c",
            usesDevice ? onDevice : onHost};
      } catch (const Error &error) {
        return kernel.emitError()
               << "invalid_graph: the contract of kernel '"
               << kernel.getNameInGraph() << "': " << error.what();
      }
    return success();
  }

  static LogicalResult trace(dag::RankOp rank, const SymbolTable &symbols,
                             const Kernels &kernels, Needs needs,
                             format::RankCheckpoint &facts) {
    if (!rank.getOps<dag::CallOp>().empty())
      return rank.emitError("its calls must be inlined first");
    std::vector<StateEnds> ends = findStateEnds(rank);
    for (auto [fields, own] : llvm::zip_equal(rank.getStates(), ends))
      try {
        facts.states.push_back(parseState(fields, own.input));
        facts.states.back().writers = findWriters(own);
      } catch (const Error &error) {
        return rank.emitError()
               << "invalid_graph: state '" << fields.getName().strref()
               << "': " << error.what();
      }
    facts.inputs = findDistributedInputs(rank);
    KernelCalls calls = findKernelCalls(rank, facts.states, ends, symbols);
    DenseMap<Attribute, size_t> positions;
    for (const auto &[call, bindings] : calls) {
      Attribute symbol = cast<dag::ExternOp>(call).getKernelAttr().getAttr();
      auto [entry, isNew] = positions.try_emplace(symbol, positions.size());
      if (isNew)
        facts.kernels.push_back(kernels.at(symbol));
      llvm::append_range(facts.kernels[entry->second].bindings, bindings);
    }
    if (needs.dependences)
      facts.dependences = traceDependences(rank, facts.states, ends, calls);
    if (needs.graphHash)
      facts.graphHash = hashGraph(rank, symbols);
    return success();
  }

  void runOnOperation() override {
    auto ranks = llvm::to_vector(getOperation().getOps<dag::RankOp>());
    bool isApart = plan::apartWorldSize(getOperation()) > 1;
    bool mayHaveStates = isApart || llvm::any_of(ranks, [](dag::RankOp rank) {
                           return !rank.getStates().empty();
                         });
    Needs needs{mayHaveStates,
                isApart ||
                    (mayHaveStates && llvm::any_of(ranks, hasUndecidedRole))};
    SymbolTable symbols(getOperation());
    Kernels kernels;
    std::vector<format::RankCheckpoint> facts(ranks.size(), {.budget = budget});
    if (failed(selectKernels(kernels)) ||
        failed(failableParallelForEachN(
            &getContext(), 0, ranks.size(), [&](size_t k) {
              return trace(ranks[k], symbols, kernels, needs, facts[k]);
            })))
      return signalPassFailure();
    // Receives matter only if some input may reach a state through them.
    bool crossesRanks = isApart || llvm::any_of(facts, hasInputForPeersOnly);
    parallelFor(&getContext(), 0, ranks.size(), [&](size_t k) {
      pruneDependences(facts[k].dependences, crossesRanks);
      plan::rankCheckpointMark.set(
          ranks[k],
          plan::RankCheckpointAttr::get(&getContext(), std::move(facts[k])));
    });
  }

  /// Returns whether some input can reach a state only through a message.
  static bool hasInputForPeersOnly(const format::RankCheckpoint &rank) {
    return llvm::any_of(rank.dependences, [&](const format::Dependence &from) {
      return from.kind == "input" &&
             rank.dependences[from.feeds.front()].kind != "state";
    });
  }
};

} // namespace
} // namespace dagplan::checkpoint
