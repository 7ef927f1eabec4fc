#include "dagplan/Compiler/Emit/Emit.h"

#include "Pages.h"
#include "dagplan/Compiler/Emit/CheckpointAttrs.h"
#include "dagplan/Dialect/Plan/Placement.h"
#include "dagplan/Support/Fail.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

#include <fstream>

using namespace mlir;

namespace dagplan::emit {
namespace {

class RankTranslator {
public:
  RankTranslator(Translation &translation,
                 DenseMap<Attribute, int64_t> &kernelIds)
      : translation(translation), kernelIds(kernelIds),
        rank(translation.plan.ranks.emplace_back()),
        constants(translation.constants.emplace_back()) {}

  void run(plan::RankOp op) {
    translation.locations.push_back({op.getLoc()});
    rank.rank = static_cast<int64_t>(op.getRank());
    rank.arenaBytes = static_cast<int64_t>(op.getArenaBytes().value_or(0));
    rank.scratchBytes = static_cast<int64_t>(op.getScratchBytes().value_or(0));
    rank.checkpoint = rankCheckpoint(op);
    for (auto state : op.getStates()) {
      rank.states.push_back({state.getName().str(), state.getInput().str(),
                             state.getOutput().str(), state.getZeros()});
    }
    for (Operation &action : *op.getBody())
      llvm::TypeSwitch<Operation *>(&action)
          .Case<plan::InputOp, plan::ResultOp, plan::ConstantOp, plan::StepOp,
                plan::ArenaOp, plan::GroupOp, plan::CopyOp, plan::UpdateOp,
                plan::CheckOp, plan::MessageOp, plan::StartOp, plan::WaitOp,
                plan::OutputsOp>([&](auto known) { add(known); });
    // A send to oneself has added its record twice.
    std::ranges::sort(rank.transfers, {}, &format::Transfer::id);
    rank.transfers.erase(llvm::unique(rank.transfers), rank.transfers.end());
    if (plan::DevicesAttr devices = plan::devicesOf(op)) {
      translation.plan.cuda = {"", devices.getGrid(), devices.getPageBytes()};
      addPlacement(op, devices, ids, rank, constants);
    }
  }

private:
  format::BufferId addBuffer(Value value, format::Space space,
                             uint64_t offset = 0) {
    rank.buffers.push_back(
        {space, dag::dtypeOf(value), dag::shapeOf(value).vec(),
         static_cast<int64_t>(offset), dag::nodeId(value.getLoc()).str()});
    translation.locations.back().buffers.push_back(value.getLoc());
    return ids[value] = std::ssize(rank.buffers) - 1;
  }

  void add(plan::InputOp op) {
    rank.inputs.push_back({op.getName().str(),
                           addBuffer(op, format::Space::Input),
                           op.getRole().value_or("").str()});
  }
  void add(plan::ResultOp op) { addBuffer(op, format::Space::Output); }
  void add(plan::StepOp op) { addBuffer(op, format::Space::Step); }
  void add(plan::ArenaOp op) {
    addBuffer(op, format::Space::Arena, op.getOffset().value_or(0));
    rank.buffers.back().layout = {
        op.getTile().value_or(ArrayRef<int64_t>()).vec()};
  }

  void add(plan::ConstantOp op) {
    auto [entry, isNew] =
        constantOffsets.try_emplace(op.getData(), constantBytes);
    if (isNew) {
      constants.emplace_back(constantBytes, op.getData().getBytes());
      constantBytes =
          alignUp(constantBytes + plan::bytesOf(op), format::alignment);
    }
    addBuffer(op, format::Space::Constant, entry->second);
  }

  void add(plan::CopyOp op) {
    rank.actions.emplace_back(
        format::Copy{ids.at(op.getFrom()), ids.at(op.getTo())});
  }

  void add(plan::UpdateOp op) {
    rank.actions.emplace_back(format::Update{
        ids.at(op.getArray()), ids.at(op.getRows()), ids.at(op.getStart()),
        static_cast<int64_t>(op.getAxis()), dag::describeNode(op.getLoc())});
  }

  void add(plan::CheckOp op) {
    rank.actions.emplace_back(format::Check{
        ids.at(op.getFailed()),
        concat(dag::describeNode(op.getLoc()), ": ", op.getMessage())});
  }

  void add(plan::MessageOp op) {
    format::Message message{.direction = op.sends()
                                             ? format::Direction::Send
                                             : format::Direction::Receive,
                            .channel = op.getChannelAttr().getInt()};
    for (auto [record, array, staged] :
         llvm::zip_equal(op.getRecords().getAsRange<plan::TransferAttr>(),
                         op.getArrays(), op.getStaged())) {
      rank.transfers.push_back(record.toRecord());
      message.id = record.getMessage();
      message.bytes = record.getOffset() + record.getBytes();
      message.parts.push_back({record.getId(), ids.at(array), ids.at(staged)});
    }
    ids[op] = std::ssize(rank.messages);
    rank.messages.push_back(std::move(message));
  }
  void add(plan::StartOp op) {
    rank.actions.emplace_back(format::Start{ids.at(op.getMessage())});
  }
  void add(plan::WaitOp op) {
    rank.actions.emplace_back(format::Wait{ids.at(op.getMessage())});
  }

  void add(plan::OutputsOp op) {
    llvm::StringMap<format::BufferId> buffers;
    for (auto [name, buffer] : llvm::zip_equal(
             op.getNames().getAsValueRange<StringAttr>(), op.getBuffers()))
      rank.outputs.push_back({name.str(), buffers[name] = ids.at(buffer)});
    // States trade buffers with their outputs, so they cannot share one.
    llvm::StringSet<> taken;
    for (format::State &state : rank.states)
      if (!taken.insert(state.output).second) {
        format::BufferId output = buffers.at(state.output);
        state.copy = rank.buffers.size();
        rank.actions.emplace_back(
            format::Copy{output, std::ssize(rank.buffers)});
        rank.buffers.push_back(format::Buffer(rank.buffers[output]));
      }
  }

  int64_t kernelOf(plan::LaunchOp launch) {
    auto [entry, isNew] =
        kernelIds.try_emplace(launch.getKernel(), kernelIds.size());
    if (isNew) {
      translation.kernels.push_back(launch.getKernel());
      translation.plan.kernels.push_back({"", "",
                                          int64_t(launch.getReads().size()),
                                          int64_t(launch.getWrites().size()),
                                          std::ssize(launch.getParameters())});
    }
    return entry->second;
  }

  /// The traffic counts each buffer outside the scratch once, and whole.
  void add(plan::GroupOp op) {
    format::Group group{static_cast<int64_t>(op.getTiles()),
                        {},
                        static_cast<int64_t>(op.getFlops())};
    for (auto tile : op.getOps<plan::TileOp>())
      addBuffer(tile, format::Space::Tile, tile.getOffset().value_or(0));
    DenseSet<Value> touched;
    for (auto from : op.getOps<plan::LaunchOp>()) {
      format::Launch &launch =
          group.launches.emplace_back(format::Launch{kernelOf(from)});
      translation.locations.back().launches.push_back(from.getLoc());
      for (Value buffer : from.getReads())
        launch.reads.push_back(ids.at(buffer));
      for (Value buffer : from.getWrites())
        launch.writes.push_back(ids.at(buffer));
      llvm::append_range(launch.parameters, from.getParameters());
      for (Value buffer : from.getOperands())
        if (!buffer.getDefiningOp<plan::TileOp>() &&
            touched.insert(buffer).second)
          group.trafficBytes += plan::bytesOf(buffer);
    }
    rank.actions.emplace_back(std::move(group));
  }

  Translation &translation;
  DenseMap<Attribute, int64_t> &kernelIds;
  format::RankPlan &rank;
  std::vector<std::pair<int64_t, StringRef>> &constants;
  /// Of buffers and of messages.
  DenseMap<Value, format::BufferId> ids;
  DenseMap<Attribute, int64_t> constantOffsets;
  int64_t constantBytes = 0;
};

} // namespace

Translation translate(ModuleOp module) {
  Translation translation;
  translation.plan.apartWorldSize = plan::apartWorldSize(module);
  translation.plan.checkpoint = jobCheckpoint(module);
  DenseMap<Attribute, int64_t> kernelIds;
  for (auto rank : module.getOps<plan::RankOp>())
    RankTranslator(translation, kernelIds).run(rank);
  return translation;
}

void writeConstants(Translation &translation,
                    const std::filesystem::path &folder) {
  for (auto [rank, constants] :
       llvm::zip_equal(translation.plan.ranks, translation.constants)) {
    if (constants.empty())
      continue;
    rank.constantsFile = concat("rank", rank.rank, ".bin");
    std::ofstream file(folder / rank.constantsFile, std::ios::binary);
    int64_t position = 0;
    for (auto [offset, bytes] : constants) {
      file << std::string(offset - position, '\0') << std::string_view(bytes);
      position = offset + std::ssize(bytes);
    }
    file.close();
    if (!file)
      fail("cannot write ", (folder / rank.constantsFile).string(), ": ",
           std::generic_category().message(errno));
  }
}

} // namespace dagplan::emit
