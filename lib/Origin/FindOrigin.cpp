// Lowers the graphs to maps without simplifying them, repeats the step, and has
// the processes agree on the first origin that reaches a bad result.

#include "dagplan/Origin/FindOrigin.h"

#include "Describe.h"
#include "dagplan/Compiler/Pipeline/Pipeline.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Graph/Passes.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"

#include "llvm/Support/BuryPointer.h"

#include <cstring>

using namespace mlir;

namespace dagplan::origin {
namespace {

/// A bad element of a result, and where it came from. If the replay does not
/// show a fault in it, the origin is `unexplained`.
struct Finding {
  static constexpr Origin unexplained{.isIntended = true};

  /// No finding gives an empty text.
  static std::string encode(const std::optional<Finding> &finding) {
    if (!finding)
      return "";
    auto bytes =
        std::bit_cast<std::array<char, sizeof(Origin)>>(finding->origin);
    return std::string(bytes.begin(), bytes.end()) + finding->result;
  }
  static std::optional<Finding> decode(const std::string &text) {
    if (text.empty())
      return std::nullopt;
    Finding finding{.result = text.substr(sizeof(Origin))};
    std::memcpy(static_cast<void *>(&finding.origin), text.data(),
                sizeof(Origin));
    return finding;
  }

  Origin origin;
  std::string result;
};

/// Returns the bad elements of a result whose origins are to be found. Any NaN
/// is a fault, so a few are enough, but any infinity may be intended.
std::vector<int64_t> chooseElements(const ArrayView &result,
                                    runtime::CheckMode mode) {
  constexpr int64_t enoughNans = 256;
  std::vector<int64_t> chosen;
  int64_t size = std::ssize(result.bytes) / itemSize(result.dtype);
  for (int64_t k = 0, nans = 0; k < size && nans < enoughNans; ++k) {
    Finiteness kind =
        finitenessOf(inexactAt(result.dtype, result.bytes.data(), k));
    if (runtime::isForbidden(mode, kind))
      chosen.push_back(k);
    nans += kind == Finiteness::Nan;
  }
  return chosen;
}

class Search {
public:
  Search(const runtime::FailedStep &step, const Names &names)
      : step(step), processes(step.communicator),
        describer(step, names, kinds) {}

  std::optional<std::string> run(const std::function<Graphs()> &load) {
    onAll([&] { prepare(load()); });
    mailbox = std::make_unique<Mailbox>(
        llvm::map_to_vector(replays, [](auto &replay) { return replay.rank; }),
        step.communicator);
    std::optional<Finding> first;
    onAll([&] {
      repeatStep();
      for (RankReplay &replay : replays)
        for (const runtime::BadResult &result : replay.failed.results)
          findFirst(replay, result, first);
    });
    first = firstOfAll(first);
    if (!first)
      return std::nullopt;
    if (first->origin == Finding::unexplained)
      return concat(
          "not finite: ", first->result, " ", describer.describeStep(),
          "\n  It is not so when the graph is evaluated one operation "
          "at a time. The cause therefore depends on rounding, on the "
          "order of a sum, on fast math, or on an external kernel that "
          "does not repeat its results.");
    std::string text;
    onAll([&] {
      for (RankReplay &replay : replays)
        if (replay.failed.rank == first->origin.rank)
          text = describer.describeOrigin(replay, *mailbox, first->origin);
    });
    return concat("not finite: ", processes.shareFailure(text).value_or(""),
                  "\n  As a result, ", first->result, ".");
  }

private:
  /// Works like `ProcessGroup::runOnAll`, but waits for slow processes however
  /// short the job's timeout is.
  void onAll(const std::function<void()> &action) const {
    std::string message;
    try {
      action();
    } catch (const std::bad_alloc &) {
      message = "out of memory";
    } catch (const std::exception &error) {
      message = error.what();
    }
    if (step.communicator)
      step.communicator->waitUntilAllFinish();
    if (std::optional<std::string> failure = processes.shareFailure(message))
      throw Error(*failure);
  }

  void lowerToMaps(LoadedModule &graph) {
    graph.context().disableMultithreading();
    graph.require(runPasses(graph.module(), [](OpPassManager &passes) {
      passes.addPass(createInlineCallsPass({.callSites = true}));
    }));
    for (auto rank : graph.module().getOps<dag::RankOp>())
      for (Operation &op : rank.getBody()->without_terminator())
        if (!isa<dag::MapOp>(op))
          kinds[op.getLoc()] = op.getName().stripDialect();
    graph.require(runPasses(graph.module(), [](OpPassManager &passes) {
      passes.addNestedPass<dag::RankOp>(fusion::createLowerEinsums());
      passes.addNestedPass<dag::RankOp>(fusion::createLowerToMaps());
    }));
  }

  void prepare(Graphs loaded) {
    graphs = std::move(loaded);
    std::map<int64_t, dag::RankOp> ranks;
    for (const auto &graph : graphs) {
      lowerToMaps(*graph);
      for (auto rank : graph->module().getOps<dag::RankOp>())
        ranks[int64_t(rank.getRank())] = rank;
    }
    for (const runtime::FailedRank &failed : step.ranks) {
      if (!ranks.contains(failed.rank))
        fail("the graph has no rank ", failed.rank);
      replays.emplace_back(ranks[failed.rank], failed, step.number);
    }
  }

  void repeatStep() try {
    for (RankReplay &replay : replays) {
      SmallVector<std::pair<Value, Selection>> kept;
      for (const runtime::BadResult &result : replay.failed.results)
        kept.emplace_back(replay.outputOf(result),
                          Selection(chooseElements(result.array, step.mode),
                                    llvm::product_of(result.array.shape)));
      replay.start(kept, /*sends=*/true);
    }
    while (!llvm::all_of(replays, std::mem_fn(&RankReplay::isDone)) ||
           mailbox->hasMessagesInFlight()) {
      bool hasMoved = false;
      for (RankReplay &replay : replays)
        hasMoved |= replay.advance(*mailbox);
      if (!hasMoved)
        mailbox->wait();
    }
  } catch (const std::exception &error) {
    // MPI may go on using the memory of messages that it cannot cancel.
    if (!mailbox->abandon(error.what()))
      llvm::BuryPointer(std::move(mailbox));
    throw;
  }

  /// Replaces `first` if the result has an earlier finding. Only the elements
  /// that were bad in the real step count.
  void findFirst(RankReplay &replay, const runtime::BadResult &result,
                 std::optional<Finding> &first) const {
    const Values &values = *replay.valuesOf(replay.outputOf(result));
    std::optional<std::pair<Origin, int64_t>> best;
    for (int64_t k : chooseElements(result.array, step.mode)) {
      Inexact real = inexactAt(values.dtype, result.array.bytes.data(), k);
      Origin origin = Finding::unexplained;
      if (int64_t slot = values.selection.slotOf(k);
          finitenessOf(values.at(slot)) != Finiteness::Finite) {
        if (!values.origins[slot].isIntended)
          origin = values.origins[slot];
        else if (finitenessOf(real) == Finiteness::Infinite)
          continue;
      }
      if (!best || origin < best->first)
        best = {origin, k};
    }
    if (best && (!first || best->first < first->origin))
      first = {best->first,
               describer.describeResult(replay.failed, result, best->second)};
  }

  std::optional<Finding> firstOfAll(const std::optional<Finding> &own) const {
    std::optional<Finding> first;
    for (const std::string &text : processes.gather({Finding::encode(own)}))
      if (std::optional<Finding> each = Finding::decode(text);
          each && (!first || each->origin < first->origin))
        first = each;
    return Finding::decode(processes.broadcast(Finding::encode(first)));
  }

  const runtime::FailedStep &step;
  runtime::ProcessGroup processes;
  Graphs graphs;
  NodeKinds kinds;
  Describer describer;
  std::deque<RankReplay> replays;
  std::unique_ptr<Mailbox> mailbox;
};

} // namespace

std::optional<std::string> findOrigin(const runtime::FailedStep &step,
                                      const std::function<Graphs()> &load,
                                      const Names &names) {
  return Search(step, names).run(load);
}

} // namespace dagplan::origin
