// Gives batches to the messages of a rank that is planned without the graphs of
// the other ranks.

#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

#include "dagplan/Compiler/Analysis/Messages.h"
#include "dagplan/Solvers/Transfers/GuessBatches.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Verify/Levelling.h"
#include "dagplan/Verify/LoadPlan.h"

using namespace mlir;

namespace dagplan::transfers {
#define GEN_PASS_DEF_LEVELAPART
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

/// An older plan of the rank itself may be among the folders, and is ignored.
MessageBatches levelWithPeers(const MessageSummary &own, int64_t worldSize,
                              ArrayRef<std::string> folders) {
  std::map<int64_t, MessageSummary> byRank;
  for (const std::string &path : folders) {
    format::PlanFolder folder(path);
    if (folder.header().apartWorldSize != worldSize)
      fail(path, ": it was not planned apart for a job of ", worldSize,
           " ranks");
    const MessageSummary &summary = folder.header().summary;
    if (!byRank.emplace(summary.rank, summary).second)
      fail(path, ": it is a second plan of rank ", summary.rank);
  }
  byRank[own.rank] = own;
  std::vector<MessageSummary> all;
  for (int64_t rank = 0; rank < worldSize; ++rank) {
    if (!byRank.contains(rank))
      fail("the summary of rank ", rank, " is not given");
    all.push_back(std::move(byRank[rank]));
  }
  return levelMessages(all)[own.rank];
}

struct LevelApartPass : impl::LevelApartBase<LevelApartPass> {
  using Base::Base;

  std::function<MessageBatches(const MessageSummary &)> askPeers;

  void level() {
    auto ranks = llvm::to_vector(getOperation().getOps<dag::RankOp>());
    if (ranks.size() != 1)
      fail("planning apart takes the graph of one rank, found ", ranks.size());
    dag::RankOp rank = ranks.front();
    MessageSummary own = summarizeMessages(rank);
    int64_t worldSize = rank.getWorldSizeAttr().getInt();
    MessageBatches batches = askPeers ? askPeers(own)
                             : summaries.empty()
                                 ? guessBatches(own)
                                 : levelWithPeers(own, worldSize, *summaries);
    setBatches(rank, batches);
    dag::apartWorldSizeMark.set(getOperation(), rank.getWorldSizeAttr());
    plan::summaryMark.set(
        getOperation(), plan::SummaryAttr::get(&getContext(), std::move(own)));
  }

  void runOnOperation() override {
    try {
      level();
    } catch (const Error &error) {
      emitError(UnknownLoc::get(&getContext()), error.what());
      signalPassFailure();
    }
  }
};

} // namespace

std::unique_ptr<Pass> createLevelWithPeers(
    std::function<MessageBatches(const MessageSummary &)> level) {
  auto pass = std::make_unique<LevelApartPass>();
  pass->askPeers = std::move(level);
  return pass;
}

} // namespace dagplan::transfers
