#include "dagplan/Driver/Storage.h"

#include "dagplan/Codegen/Target.h"
#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Driver/Pipeline.h"
#include "dagplan/Scalar/Scopes.h"
#include "dagplan/Transforms/Fusion/Reads.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan {
namespace {

using Choices = std::map<std::string, StorageChoice>;

/// What explains a node that a phase leaves no op of.
const std::map<std::string, StorageChoice> &reasonsForLeaving() {
  static const std::map<std::string, StorageChoice> reasons{
      {"analyze", {StorageLevel::Removed, "its call is inlined"}},
      {"simplify",
       {StorageLevel::Removed,
        "unused, known at plan time, or equal to another node"}},
      {"gathers",
       {StorageLevel::Inlined, "composed into the gathers that read it"}},
      {"inline",
       {StorageLevel::Inlined,
        "cheaper to compute where it is read than to store"}}};
  return reasons;
}

std::string quoted(Operation *op) {
  return "'" + dag::nodeId(op->getLoc()).str() + "'";
}

/// The strongest claim of a reader on a map.
StorageChoice claimOf(Operation *user, dag::MapOp map) {
  auto reader = dyn_cast<dag::MapOp>(user);
  if (!reader)
    return {StorageLevel::Global,
            "an operand of " + user->getName().stripDialect().str()};
  bool isElementwise = true;
  bool isByRows = true;
  std::optional<int64_t> rowAxis = integerAttr(reader, rowAxisAttrName);
  for (const Read &read : Reads(reader).all)
    if (read.array == map) {
      isElementwise &= read.isElementwise;
      isByRows &= rowAxis && read.followsRows(*rowAxis);
    }
  if (integerAttr(reader, groupAttrName) != integerAttr(map, groupAttrName))
    return {StorageLevel::Global,
            quoted(reader) +
                (isElementwise || isByRows ? " reads it after a barrier"
                                           : " reads it from other tiles") +
                ", and computing it again would cost more"};
  if (scalar::hasReduction(exprOf(map)))
    return {StorageLevel::Tile, "the result of a reduction"};
  if (!isElementwise || scalar::hasReduction(exprOf(reader)))
    return {StorageLevel::Tile, quoted(reader) + " reads it within its row"};
  return {StorageLevel::Inlined, "fused with its elementwise readers"};
}

StorageChoice choiceFor(Operation &op) {
  if (auto reasons = dyn_cast_or_null<ArrayAttr>(
          op.getDiscardableAttr(dag::materializedAttrName));
      reasons && !reasons.empty())
    return {StorageLevel::Global, cast<StringAttr>(reasons[0]).str()};
  auto map = dyn_cast<dag::MapOp>(op);
  if (!map)
    return {StorageLevel::Global, isa<dag::ConstantOp>(op)
                                      ? "computed at plan time"
                                      : op.getName().stripDialect().str()};
  StorageChoice choice{StorageLevel::Removed};
  for (Operation *user : map->getUsers())
    if (StorageChoice claim = claimOf(user, map); claim.level > choice.level)
      choice = claim;
  return choice;
}

void raise(Choices &choices, Location location, StorageChoice choice) {
  auto found = choices.find(dag::nodeId(location).str());
  if (found != choices.end() && choice.level > found->second.level)
    found->second = std::move(choice);
}

/// Each node that still has an op gets `choice`, until a later phase says more.
void markPresent(ModuleOp module, StorageReport &report,
                 const StorageChoice &choice) {
  for (auto rank : module.getOps<dag::RankOp>())
    for (Operation &op : rank.getBody()->without_terminator())
      if (op.getNumResults() == 1 &&
          isa<RankedTensorType>(op.getResult(0).getType()))
        report[rank.getRank()][dag::nodeId(op.getLoc()).str()] = choice;
}

} // namespace

StringRef levelName(StorageLevel level) {
  constexpr std::array names{"removed", "inlined", "tile", "global"};
  return names[static_cast<size_t>(level)];
}

FailureOr<StorageReport> explainStorage(ModuleOp module,
                                        const PlanOptions &options) {
  StorageReport report;
  for (auto rank : module.getOps<dag::RankOp>())
    report[rank.getRank()];
  int64_t vectorBytes = codegen::Target::named(options.cpu).vectorBytes;
  for (const Phase &phase : planningPhases(options, vectorBytes)) {
    if (auto reason = reasonsForLeaving().find(phase.name);
        reason != reasonsForLeaving().end())
      markPresent(module, report, reason->second);
    if (phase.name == "lower") {
      markPresent(module, report, {StorageLevel::Removed, "unused"});
      for (auto rank : module.getOps<dag::RankOp>())
        for (Operation &op : rank.getBody()->without_terminator())
          if (op.getNumResults() == 1)
            raise(report[rank.getRank()], op.getLoc(), choiceFor(op));
    }
    if (failed(phase.run(module)))
      return failure();
    if (phase.name == "lower")
      break;
  }
  for (auto rank : module.getOps<plan::RankOp>())
    rank.walk([&](plan::LaunchOp launch) {
      if (isa<plan::LoopKernelAttr>(launch.getKernel()))
        for (Value buffer : launch.getWrites())
          raise(report[rank.getRank()], buffer.getLoc(),
                {StorageLevel::Tile, "a later kernel of its group reads it"});
    });
  return report;
}

} // namespace dagplan
