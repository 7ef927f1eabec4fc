// Builds each struct of the plan format from the op that stands for it. Fields
// come from the op's attributes by name, and references from its operands.

#include "dagplan/Dialect/Plan/Translate.h"

#include "FieldAttrs.h"
#include "KernelNames.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace dagplan::plan {
namespace {

/// Sets each field for which `op` has an attribute of the same name and kind.
/// The caller sets the others, such as the number of a launch's kernel.
template <typename Struct>
Struct withAttributesOf(Operation *op, Struct record = {}) {
  // For an op without properties, MLIR would search the discardable attributes.
  if (op->getPropertiesStorageSize() == 0)
    return record;
  visitFields(record, [&](StringRef key, auto &field, bool) {
    Attribute attr = op->getInherentAttr(key).value_or(nullptr);
    std::remove_reference_t<decltype(field)> value{};
    if (attr && AttributeReader().read(attr, value))
      field = std::move(value);
  });
  return record;
}

class RankTranslator {
public:
  RankTranslator(Translation &translation,
                 DenseMap<Attribute, int64_t> &kernelIds, RankOp op)
      : translation(translation), kernelIds(kernelIds), source(op),
        rank(withAttributesOf<format::RankPlan>(op)) {}

  format::RankPlan run() && {
    for (dag::StateAttr state : source.getStates()) {
      statePositions[state.getName()] = rank.states.size();
      rank.states.push_back({state.getName().str(), state.getInput().str(),
                             state.getOutput().str(), state.getZeros()});
    }
    for (Operation &op : *source.getBody()) {
      if (auto buffer = dyn_cast<BufferOpInterface>(op))
        addBuffer(buffer);
      llvm::TypeSwitch<Operation *>(&op)
          .Case<InputOp, StateCopyOp, GroupOp, EarlyTilesOp, CopyOp, UpdateOp,
                CheckOp, MessageOp, StartOp, WaitOp, OutputsOp>(
              [&](auto known) { add(known); });
    }
    // Both ends of a send to the rank itself have added its record.
    std::ranges::sort(rank.transfers, {}, &format::Transfer::id);
    rank.transfers.erase(llvm::unique(rank.transfers), rank.transfers.end());
    return std::move(rank);
  }

private:
  void addBuffer(BufferOpInterface op) {
    Value buffer = op.getBuffer();
    ids[buffer] = std::ssize(rank.buffers);
    rank.buffers.push_back(withAttributesOf<format::Buffer>(
        op, {.space = op.getSpace(),
             .dtype = dag::dtypeOf(buffer),
             .shape = dag::shapeOf(buffer).vec(),
             .node = dag::nodeId(op.getLoc()).str(),
             .layout = {op.getTile().value_or(ArrayRef<int64_t>()).vec()}}));
  }

  template <typename Action>
  void addAction(Operation *op, Action action) {
    rank.actions.emplace_back(withAttributesOf(op, std::move(action)));
  }

  void add(InputOp op) {
    rank.inputs.push_back(
        withAttributesOf<format::Input>(op, {.buffer = ids.at(op)}));
  }

  void add(StateCopyOp op) {
    rank.states[statePositions.at(op.getStateAttr())].copy = ids.at(op);
  }

  void add(OutputsOp op) {
    for (auto [name, buffer] : llvm::zip_equal(
             op.getNames().getAsValueRange<StringAttr>(), op.getBuffers()))
      rank.outputs.push_back({name.str(), ids.at(buffer)});
  }

  void add(CopyOp op) {
    addAction(op, format::Copy{ids.at(op.getFrom()), ids.at(op.getTo())});
  }

  void add(UpdateOp op) {
    addAction(op, format::Update{.array = ids.at(op.getArray()),
                                 .rows = ids.at(op.getRows()),
                                 .start = ids.at(op.getStart()),
                                 .where = dag::describeNode(op.getLoc())});
  }

  void add(CheckOp op) {
    addAction(op, format::Check{ids.at(op.getFailed())});
    std::get<format::Check>(rank.actions.back())
        .message.insert(0, dag::describeNode(op.getLoc()) + ": ");
  }

  void add(StartOp op) {
    addAction(op, format::Start{ids.at(op.getMessage())});
  }
  void add(WaitOp op) { addAction(op, format::Wait{ids.at(op.getMessage())}); }

  void add(MessageOp op) {
    auto message = withAttributesOf<format::Message>(op);
    message.direction =
        op.sends() ? format::Direction::Send : format::Direction::Receive;
    for (auto [record, array, staged] :
         llvm::zip_equal(op.getRecords().getAsRange<TransferAttr>(),
                         op.getArrays(), op.getStaged())) {
      rank.transfers.push_back(record.toRecord());
      message.id = record.getMessage();
      message.bytes = record.getOffset() + record.getBytes();
      message.parts.push_back({record.getId(), ids.at(array), ids.at(staged)});
    }
    ids[op] = std::ssize(rank.messages);
    rank.messages.push_back(std::move(message));
  }

  void add(EarlyTilesOp op) {
    format::EarlyTiles early{.zeros = ids.at(op.getZeros())};
    for (Value buffer : op.getWithheld())
      early.withheld.push_back(ids.at(buffer));
    earlyActions[op.findGroup()].push_back(rank.actions.size());
    addAction(op, std::move(early));
  }

  void add(GroupOp op) {
    for (size_t early : earlyActions.lookup(op))
      std::get<format::EarlyTiles>(rank.actions[early]).group =
          std::ssize(rank.actions);
    format::Group group{};
    if (SharesAttr shares = op.getSharesAttr()) {
      group.shares = toRecords(shares.getShares());
      group.remoteBytes = shares.getRemoteBytes();
    }
    for (auto tile : op.getOps<TileOp>())
      addBuffer(tile);
    for (auto from : op.getOps<LaunchOp>()) {
      format::Launch &launch = group.launches.emplace_back(
          withAttributesOf<format::Launch>(from, {kernelOf(from)}));
      for (Value buffer : from.getReads())
        launch.reads.push_back(ids.at(buffer));
      for (Value buffer : from.getWrites())
        launch.writes.push_back(ids.at(buffer));
    }
    addAction(op, std::move(group));
  }

  int64_t kernelOf(LaunchOp launch) {
    auto [entry, isNew] =
        kernelIds.try_emplace(launch.getKernel(), kernelIds.size());
    if (isNew) {
      translation.kernels.push_back(launch.getKernel());
      translation.plan.kernels.push_back(
          {.reads = int64_t(launch.getReads().size()),
           .writes = int64_t(launch.getWrites().size()),
           .parameters = std::ssize(launch.getParameters()),
           .name = nameKernel(launch.getKernel())});
    }
    return entry->second;
  }

  Translation &translation;
  DenseMap<Attribute, int64_t> &kernelIds;
  RankOp source;
  format::RankPlan rank;
  /// The position of each buffer and of each message in its list.
  DenseMap<Value, int64_t> ids;
  DenseMap<StringAttr, size_t> statePositions;
  /// The actions that need each group's position, once it is known.
  DenseMap<Operation *, SmallVector<size_t, 1>> earlyActions;
};

} // namespace

Translation translate(ModuleOp module) {
  Translation translation{module};
  format::Plan &plan = translation.plan;
  plan.apartWorldSize = apartWorldSize(module);
  if (SummaryAttr summary = summaryMark.of(module))
    plan.summary = summary.toRecord();
  if (JobCheckpointAttr checkpoint = checkpointMark.of(module))
    plan.checkpoint = checkpoint.toRecord();
  else // Version 1 of the dialect has a dictionary here.
    AttributeReader().read(module->getDiscardableAttr(checkpointMark.name),
                           plan.checkpoint);

  DenseMap<Attribute, int64_t> kernelIds;
  for (auto rank : module.getOps<RankOp>()) {
    plan.ranks.push_back(RankTranslator(translation, kernelIds, rank).run());
    if (DevicesAttr devices = rank.getDevicesAttr())
      plan.gpu = {"", devices.getGrid().vec(), devices.getPageBytes()};
  }
  return translation;
}

} // namespace dagplan::plan
