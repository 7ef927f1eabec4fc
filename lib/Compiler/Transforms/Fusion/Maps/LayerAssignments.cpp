// Follows each chain of assignments back from its end, and then replays it on a
// list of layers.

#include "LayerAssignments.h"

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// Returns the one position of `axis` that an index selects.
std::optional<int64_t> layerOf(ArrayAttr index, size_t axis) {
  auto position = dyn_cast<IntegerAttr>(index[axis]);
  return position ? std::optional(position.getInt()) : std::nullopt;
}

ArrayAttr withinLayer(ArrayAttr index, size_t axis) {
  auto entries = llvm::to_vector(index);
  entries.erase(entries.begin() + axis);
  return ArrayAttr::get(index.getContext(), entries);
}

bool readsOneLayer(Operation *reader, size_t axis) {
  auto op = dyn_cast<dag::IndexOp>(reader);
  return op && op.getArrays().empty() && layerOf(op.getIndex(), axis);
}

/// Returns the assignments to layers of `axis` that end with `last`, in order.
/// Nothing needs any of their arrays as a whole, except that of the last.
SmallVector<dag::AssignOp> findChain(dag::AssignOp last, size_t axis) {
  SmallVector<dag::AssignOp> chain;
  for (dag::AssignOp op = last; op && layerOf(op.getIndex(), axis);) {
    OpOperand *next = &chain.emplace_back(op).getInputMutable();
    op = op.getInput().getDefiningOp<dag::AssignOp>();
    if (op && (isMaterialized(op) || dag::placementMark.of(op) ||
               llvm::any_of(op->getUses(), [&](OpOperand &use) {
                 return &use != next && !readsOneLayer(use.getOwner(), axis);
               })))
      break;
  }
  std::ranges::reverse(chain);
  return chain;
}

bool coversMostOfAxis(ArrayRef<dag::AssignOp> chain, size_t axis) {
  // A few tests cost less than a stack does.
  constexpr size_t minAssignments = 5;
  if (chain.size() < minAssignments)
    return false;
  DenseSet<int64_t> layers;
  for (dag::AssignOp op : chain)
    layers.insert(*layerOf(op.getIndex(), axis));
  return 2 * std::ssize(layers) >= dag::shapeOf(chain[0]->getResult(0))[axis];
}

void replaceWithStack(MutableArrayRef<dag::AssignOp> chain, size_t axis) {
  dag::AssignOp first = chain.front(), last = chain.back();
  OpBuilder builder(first);
  Shape shape(dag::shapeOf(first));
  auto whole = llvm::map_to_vector(shape, [&](int64_t extent) -> Attribute {
    return builder.getDenseI64ArrayAttr({0, extent, 1});
  });
  SmallVector<Value> layers(shape[axis]);
  shape.erase(shape.begin() + axis);
  Type type = first.getType().clone(shape);
  for (auto [position, layer] : llvm::enumerate(layers)) {
    whole[axis] = builder.getI64IntegerAttr(int64_t(position));
    layer =
        dag::IndexOp::create(builder, first.getLoc(), type, first.getInput(),
                             ValueRange(), builder.getArrayAttr(whole));
  }
  for (dag::AssignOp op : chain) {
    builder.setInsertionPoint(op);
    Value &layer = layers[*layerOf(op.getIndex(), axis)];
    layer =
        dag::AssignOp::create(builder, op.getLoc(), type, layer, op.getValue(),
                              withinLayer(op.getIndex(), axis));
    for (Operation *user : llvm::to_vector(op->getUsers())) {
      if (!readsOneLayer(user, axis))
        continue;
      auto read = cast<dag::IndexOp>(user);
      builder.setInsertionPoint(read);
      replaceNode(read, dag::IndexOp::create(
                            builder, read.getLoc(), read.getType(),
                            layers[*layerOf(read.getIndex(), axis)],
                            ValueRange(), withinLayer(read.getIndex(), axis)));
    }
  }
  builder.setInsertionPoint(last);
  replaceNode(last, dag::StackOp::create(builder, last.getLoc(), last.getType(),
                                         layers, axis));
  for (dag::AssignOp op : llvm::reverse(chain.drop_back()))
    op.erase();
}

/// Returns whether it has rewritten a chain.
bool stackOneLevel(Block &block) {
  bool hasChanged = false;
  DenseSet<Operation *> seen;
  auto assignments = llvm::to_vector(block.getOps<dag::AssignOp>());
  for (dag::AssignOp last : llvm::reverse(assignments)) {
    if (seen.contains(last))
      continue;
    for (size_t axis = 0; axis < dag::shapeOf(last).size(); ++axis) {
      SmallVector<dag::AssignOp> chain = findChain(last, axis);
      seen.insert_range(chain);
      if (coversMostOfAxis(chain, axis) && dag::sizeOf(last) > 0) {
        replaceWithStack(chain, axis);
        hasChanged = true;
        break;
      }
    }
  }
  return hasChanged;
}

} // namespace

void stackAssignedLayers(Block &block) {
  // A nested loop leaves chains of assignments to the layers of each layer.
  for (bool hasChanged = true; hasChanged;)
    hasChanged = stackOneLevel(block);
}

} // namespace dagplan::fusion
