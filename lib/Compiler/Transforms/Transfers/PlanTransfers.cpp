// Replaces sends and receives by the messages, starts and waits that the
// transfer planner chooses.

#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

#include "dagplan/Compiler/Analysis/Messages.h"
#include "dagplan/Solvers/Transfers/Planner.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;

namespace dagplan::transfers {
#define GEN_PASS_DEF_PLANTRANSFERS
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

std::optional<format::Layout> toLayout(DenseI64ArrayAttr tile) {
  if (tile)
    return format::Layout{tile.asArrayRef().vec()};
  return std::nullopt;
}

/// Describes one rank to the transfer planner, and applies its answer.
class RankRewriter {
public:
  explicit RankRewriter(plan::RankOp rank) : rank(rank) {}

  RankTraffic describe() {
    RankTraffic traffic{rank.getRankAttr().getInt()};
    DenseMap<Value, format::BufferId> ids;
    DenseSet<Value> writtenOnHost;
    bool followsWork = false;
    auto add = [&](auto op, format::Direction direction) {
      Value buffer = op.getBuffer();
      auto [id, isNew] = ids.try_emplace(buffer, buffers.size());
      if (isNew) {
        buffers.push_back(buffer);
        auto definition = buffer.getDefiningOp<plan::BufferOpInterface>();
        traffic.buffers.push_back(
            {.space = definition.getSpace(),
             .dtype = dag::dtypeOf(buffer),
             .shape = dag::shapeOf(buffer).vec(),
             .layout = {
                 definition.getTile().value_or(ArrayRef<int64_t>()).vec()}});
      }
      traffic.endpoints.push_back(
          {direction, op.getPeerAttr().getInt(), toTag(op.getTag()), id->second,
           std::exchange(followsWork, false),
           toLayout(dag::endTileMark.of(op)).value_or(format::Layout::dense()),
           toLayout(dag::stagingTileMark.of(op)),
           dag::describeNode(op.getLoc()), writtenOnHost.contains(buffer)});
      endpoints.push_back(op);
    };
    for (auto op : rank.getOps<plan::ActionOpInterface>()) {
      if (auto send = dyn_cast<plan::SendOp>(*op))
        add(send, format::Direction::Send);
      else if (auto recv = dyn_cast<plan::RecvOp>(*op))
        add(recv, format::Direction::Receive);
      else
        followsWork = true;
      op.visitEffects([&](Value buffer, plan::Effect effect) {
        if (effect == plan::Effect::HostWrite)
          writtenOnHost.insert(buffer);
        else if (effect == plan::Effect::Write)
          writtenOnHost.erase(buffer);
      });
    }
    return traffic;
  }

  void rewrite(const RankSchedule &schedule) {
    // Receives are posted first, so their buffers must be declared before that.
    Block &body = *rank.getBody();
    for (Value buffer : llvm::reverse(buffers))
      buffer.getDefiningOp()->moveBefore(&body.front());
    OpBuilder builder(rank.getContext());
    builder.setInsertionPointAfterValue(buffers.back());
    for (const format::Buffer &buffer : schedule.stagingBuffers)
      buffers.push_back(plan::ArenaOp::create(
          builder, rank.getLoc(),
          MemRefType::get(buffer.shape,
                          dag::elementType(rank.getContext(), buffer.dtype))));
    for (const format::Message &message : schedule.messages)
      messages.push_back(declare(builder, schedule, message));

    createActions(builder, schedule.first);
    for (auto [op, actions] : llvm::zip_equal(endpoints, schedule.atEndpoint)) {
      builder.setInsertionPoint(op);
      createActions(builder, actions);
      op->erase();
    }
    builder.setInsertionPoint(body.getTerminator());
    createActions(builder, schedule.last);
  }

private:
  Value declare(OpBuilder &builder, const RankSchedule &schedule,
                const format::Message &message) {
    SmallVector<Attribute> records;
    SmallVector<Value> arrays, staged;
    SmallVector<StringRef> reasons;
    for (const format::MessagePart &part : message.parts) {
      auto record = std::ranges::lower_bound(schedule.transfers, part.transfer,
                                             {}, &format::Transfer::id);
      assert(record != schedule.transfers.end() &&
             record->id == part.transfer &&
             "the schedule has a record for each part");
      records.push_back(plan::TransferAttr::get(builder.getContext(), *record));
      arrays.push_back(buffers[part.array]);
      staged.push_back(buffers[part.staged]);
      staged.back().setLoc(arrays.back().getLoc());
      reasons.push_back(schedule.reasons.at(part.transfer));
    }
    return plan::MessageOp::create(
        builder, arrays.front().getLoc(), builder.getNoneType(),
        format::directionName(message.direction), message.channel,
        builder.getArrayAttr(records), arrays, staged,
        builder.getStrArrayAttr(reasons));
  }

  void createActions(OpBuilder &builder,
                     ArrayRef<format::Action> actions) const {
    for (const format::Action &action : actions) {
      const auto *start = std::get_if<format::Start>(&action);
      Value message = messages[start ? start->message
                                     : std::get<format::Wait>(action).message];
      if (start)
        plan::StartOp::create(builder, message.getLoc(), message);
      else
        plan::WaitOp::create(builder, message.getLoc(), message);
    }
  }

  plan::RankOp rank;
  /// These are indexed by the planner's numbers.
  SmallVector<Value> buffers, messages;
  SmallVector<Operation *> endpoints;
};

struct PlanTransfersPass : impl::PlanTransfersBase<PlanTransfersPass> {
  using Base::Base;

  void planAll() {
    Options options{coalesceBytes, relayFanout,
                    plan::apartWorldSize(getOperation()), onGpus};
    auto ranks = llvm::to_vector(getOperation().getOps<plan::RankOp>());
    std::ranges::sort(ranks, {},
                      [](plan::RankOp rank) { return rank.getRank(); });
    std::vector<RankRewriter> rewriters(ranks.begin(), ranks.end());
    std::vector<RankTraffic> traffic;
    for (RankRewriter &rewriter : rewriters) {
      traffic.push_back(rewriter.describe());
      if (options.apartWorldSize == 0 &&
          traffic.back().rank != std::ssize(traffic) - 1)
        fail("unmatched_transfer: rank ", traffic.size() - 1,
             " is missing or repeated");
    }
    std::vector<RankSchedule> schedules = planTransfers(traffic, options);
    for (auto [rewriter, schedule] : llvm::zip_equal(rewriters, schedules))
      if (!schedule.messages.empty())
        rewriter.rewrite(schedule);
  }

  void runOnOperation() override {
    try {
      planAll();
    } catch (const Error &error) {
      // The message names its nodes, so it needs no location.
      emitError(UnknownLoc::get(&getContext()), error.what());
      signalPassFailure();
    }
  }
};

} // namespace
} // namespace dagplan::transfers
