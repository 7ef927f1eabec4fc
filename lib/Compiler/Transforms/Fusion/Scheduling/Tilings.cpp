// Chooses how each map is tiled, and from that which of its inputs need a
// barrier.

#include "RowAxes.h"
#include "Schedule.h"
#include "dagplan/Compiler/Transforms/Fusion/Joins.h"
#include "dagplan/Compiler/Transforms/Fusion/LargeProducts.h"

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
  SmallVector<Access, 2> accesses;
};

void agreeOn(std::optional<int64_t> &axis, bool &isKnown,
             std::optional<int64_t> other) {
  axis = !std::exchange(isKnown, true) || axis == other ? other : std::nullopt;
}

class MapTilingCache {
public:
  explicit MapTilingCache(const codegen::Machine &machine) : machine(machine) {}

  const MapTiling &of(dag::MapOp map, std::optional<int64_t> wantedRows) {
    bool isProduct = matchLargeProduct(map, machine).has_value();
    SmallVector<intptr_t, 8> key{isProduct, wantedRows.value_or(-1),
                                 intptr_t(map.getExpr().getAsOpaquePointer()),
                                 intptr_t(map.getType().getAsOpaquePointer())};
    OperandRange inputs = map.getInputs();
    for (Value input : inputs)
      key.push_back(intptr_t(input.getType().getAsOpaquePointer()));
    auto [entry, isNew] = known.try_emplace(StringRef(
        reinterpret_cast<const char *>(key.data()), key.size_in_bytes()));
    if (isNew)
      entry->second = describe(map, isProduct, wantedRows);
    return entry->second;
  }

private:
  MapTiling describe(dag::MapOp map, bool isProduct,
                     std::optional<int64_t> wantedRows) {
    Reads reads(map);
    MapTiling form{.isShapeless = reads.isShapeless};
    // A large product has tiles of its own kind.
    if (!isProduct)
      form.rowAxis = chooseRowAxis(map, reads, wantedRows);
    ArrayRef<int64_t> shape = dag::shapeOf(map);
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

} // namespace

/// Readers are visited first, so that a value gets the row axis that they agree
/// on.
void chooseTilings(Schedule &schedule) {
  struct State {
    std::optional<int64_t> wantedRows;
    bool hasWish = false;
    const MapTiling *form = nullptr;
  };
  std::vector<State> states(schedule.nodes.size());
  MapTilingCache forms(schedule.machine);
  for (Node &node : llvm::reverse(schedule.nodes)) {
    if (!isa<dag::MapOp>(node.op))
      continue;
    const MapTiling &form =
        forms.of(node.map(), states[node.number].wantedRows);
    states[node.number].form = &form;
    node.rowAxis = form.rowAxis;
    node.tiling = form.tiling;
    node.isShapeless = form.isShapeless;
    for (auto [input, access] : llvm::zip_equal(node.inputs, form.accesses))
      if (State &state = states[input.node->number]; access.hasWish)
        agreeOn(state.wantedRows, state.hasWish, access.wantedRows);
  }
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
