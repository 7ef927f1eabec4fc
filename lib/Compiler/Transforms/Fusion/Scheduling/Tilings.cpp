// Chooses how each map is tiled, and from that which of its inputs need a
// barrier.

#include "RowAxes.h"
#include "Schedule.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"
#include "dagplan/Compiler/Transforms/Fusion/LargeProducts.h"

#include "llvm/ADT/IntEqClasses.h"

#include <map>

using namespace mlir;

namespace dagplan::fusion {
namespace {

using Node = Schedule::Node;

/// How all the reads of one operand move through it.
struct Access {
  /// The operand's row axis, if all reads follow the reader's rows along it.
  std::optional<int64_t> rows;
  /// The same, but it ignores gathers, which can read any layout from memory.
  std::optional<int64_t> wantedRows;
  bool isRead = false, hasWish = false, isElementwise = true;
};

/// What follows from a map's expression and shapes alone. It is cached, since
/// many maps share it.
struct MapTiling {
  std::optional<int64_t> rowAxis;
  size_t tiling = 0;
  bool isShapeless = false;
  /// Whether a dense group would suit the map too, and whether it is a stencil
  /// that a row group would not suit.
  bool isAlongLines = false, isStencil = false;
  bool isRowProduct = false, isSparseProduct = false;
  SmallVector<Access, 2> accesses;
};

void agreeOn(std::optional<int64_t> &axis, bool &isKnown,
             std::optional<int64_t> other) {
  axis = !std::exchange(isKnown, true) || axis == other ? other : std::nullopt;
}

class MapTilingCache {
public:
  explicit MapTilingCache(const codegen::Machine &machine) : machine(machine) {}

  const MapTiling &of(dag::MapOp map, RowWish wish, bool isInGrid) {
    bool isProduct = matchLargeProduct(map, machine).has_value();
    SmallVector<intptr_t, 8> key{
        isProduct, isInGrid ? -2 : wish.axis.value_or(-1), wish.isOfProduct,
        intptr_t(map.getExpr().getAsOpaquePointer()),
        intptr_t(map.getType().getAsOpaquePointer())};
    OperandRange inputs = map.getInputs();
    for (Value input : inputs)
      key.push_back(intptr_t(input.getType().getAsOpaquePointer()));
    auto [entry, isNew] = known.try_emplace(StringRef(
        reinterpret_cast<const char *>(key.data()), key.size_in_bytes()));
    if (isNew)
      entry->second = describe(map, isProduct, wish, isInGrid);
    return entry->second;
  }

private:
  MapTiling describe(dag::MapOp map, bool isProduct, RowWish wish,
                     bool isInGrid) {
    Reads reads(map);
    MapTiling form{.isShapeless = reads.isShapeless};
    // A large product has tiles of its own kind.
    if (!isProduct && !isInGrid)
      form.rowAxis = chooseRowAxis(map, reads, wish);
    ArrayRef<int64_t> shape = dag::shapeOf(map);
    form.isAlongLines = !machine.gpu && shape.size() > 1 &&
                        !scalar::hasReduction(exprOf(map)) &&
                        readsAlongLines(map, reads, machine.caches);
    form.isStencil = form.isAlongLines && form.rowAxis &&
                     shiftsRows(map, reads, *form.rowAxis);
    form.isRowProduct = form.rowAxis && reads.reuseAxis(shape, *form.rowAxis);
    form.isSparseProduct =
        form.rowAxis && looksUpColumns(exprOf(map), reads, *form.rowAxis);
    Shape tiled(form.rowAxis ? shape.slice(*form.rowAxis, 1) : shape);
    // The tiles of a dense group must not cut the axis of a wide join.
    std::optional<int64_t> uncut =
        form.rowAxis ? std::nullopt : wideJoinAxis(map);
    form.tiling =
        tilings
            .try_emplace({form.rowAxis.has_value(), isProduct, tiled, uncut},
                         tilings.size())
            .first->second;
    form.accesses.resize(map.getInputs().size());
    for (const Read &read : reads.all) {
      Access &access = form.accesses[exprOf(map)[read.id].imm];
      std::optional<int64_t> rows =
          form.rowAxis ? read.followsRows(*form.rowAxis) : std::nullopt;
      agreeOn(access.rows, access.isRead, rows);
      if (rows || !form.rowAxis)
        agreeOn(access.wantedRows, access.hasWish, rows);
      access.isElementwise &= read.isElementwise;
    }
    return form;
  }

  const codegen::Machine &machine;
  llvm::StringMap<MapTiling> known;
  std::map<std::tuple<bool, bool, Shape, std::optional<int64_t>>, size_t>
      tilings;
};

struct State {
  RowWish wish;
  bool hasWish = false;
  const MapTiling *form = nullptr;
};

/// Readers are visited first, so that a value gets the row axis that they agree
/// on.
std::vector<State> chooseForms(Schedule &schedule, MapTilingCache &forms,
                               const std::vector<bool> &isInGrid,
                               std::vector<State> states) {
  for (Node &node : llvm::reverse(schedule.nodes)) {
    if (!isa<dag::MapOp>(node.op))
      continue;
    const MapTiling &form =
        forms.of(node.map(), states[node.number].wish, isInGrid[node.number]);
    states[node.number].form = &form;
    node.rowAxis = form.rowAxis;
    node.tiling = form.tiling;
    node.isShapeless = form.isShapeless;
    for (auto [input, access] : llvm::zip_equal(node.inputs, form.accesses))
      if (State &state = states[input.node->number]; access.hasWish) {
        agreeOn(state.wish.axis, state.hasWish, access.wantedRows);
        state.wish.isOfProduct |= form.isSparseProduct;
      }
  }
  return states;
}

/// A shape alone does not tell a narrow grid from the rows of a mesh, but a
/// stencil across the rows does. This finds those stencils, and the maps that
/// are connected to them through others that can run along lines.
std::vector<bool> findGrids(const Schedule &schedule, ArrayRef<State> states) {
  auto isAlongLines = [&](const Node &node) {
    return states[node.number].form && states[node.number].form->isAlongLines;
  };
  llvm::IntEqClasses components(states.size());
  for (const Node &node : schedule.nodes)
    for (const Schedule::Edge &input : node.inputs)
      if (isAlongLines(node) && isAlongLines(*input.node))
        components.join(node.number, input.node->number);
  components.compress();
  std::vector<bool> hasStencil(components.getNumClasses());
  for (auto [number, state] : llvm::enumerate(states))
    if (state.form && state.form->isStencil)
      hasStencil[components[number]] = true;
  // A product would need its operand or its result transposed after all.
  auto keepsRows = [&](const Node &product, const Node &neighbour) {
    if (const MapTiling *form = states[product.number].form;
        form && form->isRowProduct)
      hasStencil[components[neighbour.number]] = false;
  };
  for (const Node &node : schedule.nodes)
    for (const Schedule::Edge &input : node.inputs) {
      keepsRows(node, *input.node);
      keepsRows(*input.node, node);
    }
  std::vector<bool> isInGrid;
  for (size_t number = 0; number < states.size(); ++number)
    isInGrid.push_back(hasStencil[components[number]]);
  return isInGrid;
}

/// With few elements and many nodes in each, the last elementwise steps of a
/// solver look like work on a grid. This gives them the wish for the rows of
/// the products that they follow.
std::vector<State> findFollowersOfRows(const Schedule &schedule,
                                       ArrayRef<State> states) {
  std::vector<State> wishes(states.size());
  std::vector<std::optional<int64_t>> rows(states.size());
  for (const Node &node : schedule.nodes) {
    const MapTiling *form = states[node.number].form;
    if (!form || dag::shapeOf(node.map()).size() != 2)
      continue;
    if (form->isRowProduct || form->isSparseProduct)
      rows[node.number] = form->rowAxis;
    if (form->isShapeless)
      for (auto [input, access] : llvm::zip_equal(node.inputs, form->accesses))
        if (access.isElementwise && rows[input.node->number])
          rows[node.number] = rows[input.node->number];
    if (rows[node.number] && !form->rowAxis)
      wishes[node.number].wish.axis = rows[node.number];
  }
  return wishes;
}

} // namespace

void chooseTilings(Schedule &schedule) {
  MapTilingCache forms(schedule.machine);
  size_t count = schedule.nodes.size();
  std::vector<State> states = chooseForms(
      schedule, forms, std::vector<bool>(count), std::vector<State>(count));
  std::vector<bool> isInGrid = findGrids(schedule, states);
  std::vector<State> wishes = findFollowersOfRows(schedule, states);
  if (llvm::is_contained(isInGrid, true) ||
      llvm::any_of(wishes, [](const State &state) {
        return state.wish.axis.has_value();
      }))
    states = chooseForms(schedule, forms, isInGrid, std::move(wishes));
  for (auto [node, state] : llvm::zip_equal(schedule.nodes, states)) {
    if (!state.form)
      continue;
    for (auto [input, access] :
         llvm::zip_equal(node.inputs, state.form->accesses)) {
      const Node &producer = *input.node;
      bool staysInTile =
          node.rowAxis ? access.rows && access.rows == producer.rowAxis
                       : producer.tiling == node.tiling && access.isElementwise;
      input.needsBarrier = !(access.isRead && producer.isMap() && staysInTile);
    }
  }
}

} // namespace dagplan::fusion
