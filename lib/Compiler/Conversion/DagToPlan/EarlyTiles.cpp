// Decides which tiles of a group may run before the receives that precede it,
// and which of its buffers they must do without.

#include "EarlyTiles.h"

#include "dagplan/Compiler/Transforms/Fusion/LateTiles.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace dagplan::conversion {
namespace {

/// What the ops from a receive up to a group do.
struct ActionsBetween {
  ActionsBetween(Operation *first, plan::GroupOp group) {
    for (Operation *op = first; op != group; op = op->getNextNode()) {
      groups += isa<plan::GroupOp>(op);
      if (auto action = dyn_cast<plan::ActionOpInterface>(op))
        action.visitEffects([&](Value buffer, plan::Effect effect) {
          isWritten[buffer] |= effect != plan::Effect::Read;
        });
    }
  }

  int64_t groups = 0;
  /// This has an entry for each buffer that they use.
  DenseMap<Value, bool> isWritten;
};

/// Returns the first and the end of each run of tiles that are not late.
SmallVector<int64_t> earlyRuns(const llvm::BitVector &late) {
  SmallVector<int64_t> bounds;
  for (unsigned tile = 0; tile < late.size(); ++tile)
    if (late[tile] == (bounds.size() % 2 == 1))
      bounds.push_back(tile);
  if (bounds.size() % 2 == 1)
    bounds.push_back(late.size());
  return bounds;
}

} // namespace

void EarlyTilePlanner::addReceive(dag::RecvOp source, plan::RecvOp lowered) {
  if (firstSource && dag::partMark.of(firstSource) == dag::partMark.of(source))
    return;
  firstSource = source;
  firstLowered = lowered;
  attempts = 0;
}

void EarlyTilePlanner::addGroup(ArrayRef<dag::MapOp> maps,
                                plan::GroupOp group) {
  // Each attempt walks from the receive to its group, so this keeps the
  // lowering linear.
  constexpr int64_t maxAttempts = 8;
  if (!firstSource || attempts == maxAttempts ||
      dag::partMark.of(maps[0]) != dag::partMark.of(firstSource))
    return;
  auto rowMaps = llvm::map_to_vector(
      maps, [](dag::MapOp map) { return fusion::RowMap(map, rowAxisOf(map)); });
  std::optional<llvm::BitVector> late =
      fusion::findLateTiles(rowMaps, buffers.tileRows, [&](Value array) {
        Operation *op = array.getDefiningOp();
        return !op->hasTrait<dag::Given>() &&
               !firstSource->getBlock()
                    ->findAncestorOpInBlock(*op)
                    ->isBeforeInBlock(firstSource);
      });
  if (!late)
    return;
  assert(late->size() == group.getTiles() && "a tile has `tileRows` rows");
  ++attempts;

  ActionsBetween between(firstLowered, group);
  llvm::SetVector<Value> withheld;
  bool conflicts = false;
  int64_t zeroBytes = 0, largestBytes = 0;
  group.visitEffects([&](Value buffer, plan::Effect effect) {
    auto use = between.isWritten.find(buffer);
    if (use == between.isWritten.end()) {
      largestBytes = std::max(largestBytes, plan::bytesOf(buffer));
    } else if (effect != plan::Effect::Read) {
      conflicts = true;
    } else if (use->second) {
      // Zeros stand in for this buffer. An integer may have a proven range that
      // excludes 0, on which a kernel relies to stay within an array.
      conflicts |= !isInexact(dag::dtypeOf(buffer));
      withheld.insert(buffer);
      zeroBytes = std::max(zeroBytes, plan::bytesOf(buffer));
    }
  });
  if (conflicts || zeroBytes > largestBytes)
    return;

  // The group's buffers are in use from here on, so they are declared here.
  Value zeros = buffers.createConstant(group.getLoc(), DType::UInt8, zeroBytes,
                                       std::string(zeroBytes, '\0'));
  auto declareEarly = [&](Value buffer, plan::Effect = {}) {
    Operation *declaration = buffer.getDefiningOp();
    if (!isa<plan::TileOp>(declaration) &&
        firstLowered->isBeforeInBlock(declaration))
      declaration->moveBefore(firstLowered);
  };
  declareEarly(zeros);
  group.visitEffects(declareEarly);
  OpBuilder builder(firstLowered);
  plan::EarlyTilesOp::create(builder, group.getLoc(), earlyRuns(*late),
                             between.groups, zeros, withheld.getArrayRef());
}

} // namespace dagplan::conversion
