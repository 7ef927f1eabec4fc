// Infers from a value's readers where the lowering will keep it, and words the
// reason for reports.

#include "dagplan/Compiler/Conversion/DagToPlan/StorageChoice.h"

#include "Wavefront.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Dialect/Dag/Groups.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan {
namespace {

/// Names the reader in a reason. It can be the same node as `read`, because one
/// node can become several maps, as a long sum does.
std::string nameOf(Operation *reader, Operation *read) {
  if (dag::isSameNode(reader->getLoc(), read->getLoc()))
    return "its own next stage";
  return "'" + dag::nodeId(reader->getLoc()).str() + "'";
}

/// Returns the cheapest storage of `map` that this use allows.
StorageChoice storageForUse(OpOperand &use, dag::MapOp map) {
  Operation *user = use.getOwner();
  auto reader = dyn_cast<dag::MapOp>(user);
  if (!reader)
    return {StorageLevel::Global,
            "an operand of " + user->getName().stripDialect().str()};
  bool isElementwise = true;
  bool isByRows = true;
  std::optional<int64_t> rowAxis = dag::rowAxisMark.valueOf(reader);
  for (const Read &read : Reads(reader).all)
    if (read.array == use.get()) {
      isElementwise &= read.isElementwise;
      isByRows &= rowAxis && read.followsRows(*rowAxis);
    }
  if (dag::groupOf(reader) != dag::groupOf(map) &&
      conversion::inOneWavefront(dag::groupOf(map), dag::groupOf(reader)))
    return {StorageLevel::Tile,
            nameOf(reader, map) + " reads it in the same wavefront"};
  if (dag::groupOf(reader) != dag::groupOf(map))
    return {StorageLevel::Global,
            nameOf(reader, map) +
                (isElementwise || isByRows ? " reads it after a barrier"
                                           : " reads it from other tiles") +
                ", and computing it again would cost more"};
  if (scalar::hasReduction(exprOf(map)))
    return {StorageLevel::Tile, "the result of a reduction"};
  if (!isElementwise || scalar::hasReduction(exprOf(reader)))
    return {StorageLevel::Tile,
            nameOf(reader, map) + " reads it within its row"};
  return {StorageLevel::Inlined, "fused with its elementwise readers"};
}

} // namespace

StringRef levelName(StorageLevel level) {
  constexpr std::array names{"removed", "inlined", "tile", "global"};
  return names[static_cast<size_t>(level)];
}

StorageChoice storageChoiceFor(Operation &op) {
  if (ArrayAttr reasons = dag::materializedMark.of(&op);
      reasons && !reasons.empty())
    return {StorageLevel::Global, cast<StringAttr>(reasons[0]).str()};
  auto map = dyn_cast<dag::MapOp>(op);
  if (!map)
    return {StorageLevel::Global, isa<dag::ConstantOp>(op)
                                      ? "computed at plan time"
                                      : op.getName().stripDialect().str()};
  StorageChoice choice{StorageLevel::Removed};
  for (OpOperand *use : dag::usesByNodes(map)) {
    if (StorageChoice claim = storageForUse(*use, map);
        claim.level > choice.level)
      choice = claim;
    if (choice.level == StorageLevel::Global)
      break;
  }
  return choice;
}

} // namespace dagplan
