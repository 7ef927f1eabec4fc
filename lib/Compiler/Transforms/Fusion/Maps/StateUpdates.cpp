// Confines each assignment to the thinnest slab of its array that holds it. The
// slab is computed as a map, and an update writes it back.

#include "StateUpdates.h"

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Dialect/Dag/Inference.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// The `count` positions from `first` on, along one axis.
struct Slab {
  size_t axis = 0;
  int64_t first = 0, count = 0;
  /// The share of the array's cache lines that it touches.
  double share = 1;
};

Slab thinnestSlab(dag::AssignOp op) {
  constexpr int64_t lineBytes = 64;
  ArrayRef<int64_t> shape = dag::shapeOf(op);
  Slab best;
  for (auto [axis, entry] : llvm::enumerate(dag::indexEntries(op.getIndex()))) {
    const auto *position = std::get_if<int64_t>(&entry);
    auto [start, count, step] = position ? rules::Slice{*position, 1, 1}
                                         : std::get<rules::Slice>(entry);
    if (count == 0)
      return {};
    int64_t last = start + (count - 1) * step;
    Slab slab{axis, std::min(start, last), std::abs(last - start) + 1};
    int64_t bytes = llvm::product_of(shape.drop_front(axis + 1)) *
                    itemSize(dag::dtypeOf(op));
    slab.share = double(std::max(slab.count * bytes, lineBytes)) /
                 double(shape[axis] * bytes);
    if (slab.share < best.share)
      best = slab;
  }
  return best;
}

void replaceWithUpdate(dag::AssignOp op, const Slab &slab) {
  OpBuilder builder(op);
  Shape shape(dag::shapeOf(op));
  shape[slab.axis] = slab.count;
  MapBuilder scalars(shape);
  Indices at = scalars.indices();
  at[slab.axis] = scalars.binaryWith(Opcode::Add, at[slab.axis], slab.first);
  Value old =
      scalars.create(builder, op.getLoc(), scalars.read(op.getInput(), at));

  auto entries = llvm::to_vector(op.getIndex());
  Attribute &entry = entries[slab.axis];
  if (auto slice = dyn_cast<DenseI64ArrayAttr>(entry))
    entry = builder.getDenseI64ArrayAttr(
        {slice[0] - slab.first, slice[1], slice[2]});
  else
    entry = builder.getI64IntegerAttr(0);
  Value rows =
      dag::AssignOp::create(builder, op.getLoc(), old.getType(), old,
                            op.getValue(), builder.getArrayAttr(entries));
  MapBuilder single({});
  Value start = single.create(builder, op.getLoc(), single.integer(slab.first));
  replaceNode(op, dag::UpdateOp::create(builder, op.getLoc(), op.getType(),
                                        op.getInput(), rows, start, slab.axis));
}

} // namespace

void assignToStatesInPlace(dag::RankOp rank) {
  // An update runs on one thread, so it must save most of a large array.
  constexpr int64_t minElements = 8192;
  constexpr double maxShare = 0.125;
  dag::OutputsOp outputs = rank.getOutputs();
  DenseMap<Attribute, unsigned> positions;
  for (Attribute name : outputs.getNames())
    positions.try_emplace(name, positions.size());
  for (dag::StateAttr state : rank.getStates()) {
    Value array = outputs.getValues()[positions.at(state.getOutput())];
    if (dag::sizeOf(array) < minElements)
      continue;
    SmallVector<std::pair<dag::AssignOp, Slab>> chain;
    double share = 0;
    while (auto op = array.getDefiningOp<dag::AssignOp>()) {
      share += chain.emplace_back(op, thinnestSlab(op)).second.share;
      array = op.getInput();
    }
    auto input = array.getDefiningOp<dag::InputOp>();
    if (input && input.getNameAttr() == state.getInput() && share <= maxShare)
      for (auto [op, slab] : chain)
        replaceWithUpdate(op, slab);
  }
}

} // namespace dagplan::fusion
