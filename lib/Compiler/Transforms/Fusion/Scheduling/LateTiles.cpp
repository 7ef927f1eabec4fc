// Follows late data through a row group, and evaluates the constant conditions
// under which it is used.

#include "dagplan/Compiler/Transforms/Fusion/LateTiles.h"

#include "dagplan/Compiler/Transforms/Fusion/Constants.h"

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// Returns a Bool that depends only on constants and the element's indices, and
/// that holds wherever the element of `map` may depend on a late array.
InstrId whereLate(MapBuilder &scalars, dag::MapOp map,
                  function_ref<bool(Value)> isLate) {
  InstrId root = scalars.instantiate(map, scalars.indices());
  size_t count = scalars.size();
  InstrId never = scalars.integer(0, DType::Bool);
  InstrId always = scalars.integer(1, DType::Bool);
  std::vector<InstrId> late(count, never);
  std::vector<bool> isConstant(count);
  auto either = [&](InstrId a, InstrId b) {
    if (a == always || b == never || a == b)
      return a;
    return b == always || a == never ? b : scalars.binary(Opcode::Or, a, b);
  };
  for (InstrId id = 0; id < count; ++id) {
    Instr instr = scalars[id];
    Value array = instr.op == Opcode::At ? scalars.arrayOf(instr) : nullptr;
    isConstant[id] =
        instr.op != Opcode::Var && isPredictable(instr) &&
        (!array || constantArray(array)) &&
        llvm::all_of(instr.args, [&](InstrId arg) { return isConstant[arg]; });
    if (array && isLate(array))
      late[id] = always;
    else if (instr.op == Opcode::Select && isConstant[instr.args[0]] &&
             late[instr.args[1]] != late[instr.args[2]])
      late[id] = scalars.select(instr.args[0], late[instr.args[1]],
                                late[instr.args[2]]);
    else
      for (InstrId arg : instr.args)
        late[id] = either(late[id], late[arg]);
  }
  return late[root];
}

class TileMarker {
public:
  TileMarker(int64_t rows, int64_t tileRows)
      : tiles(llvm::divideCeilSigned(rows, tileRows)), tileRows(tileRows) {}

  /// Marks the tiles in which `condition` holds for some element. Returns false
  /// if that cannot be found out, or does not depend on the row.
  bool mark(const MapBuilder &scalars, InstrId condition, int64_t rowAxis) {
    if (!(scalars.loopsOf(condition) & dag::axisBit(rowAxis)))
      return false;
    Shape shape(scalars.shape());
    for (auto [axis, extent] : llvm::enumerate(shape))
      if (!(scalars.loopsOf(condition) & dag::axisBit(int64_t(axis))))
        extent = 1;
    // All fields of a solver have the same few conditions.
    MapBody body = scalars.body(condition);
    std::tuple key(body.expr, body.operands, shape, rowAxis);
    if (llvm::is_contained(marked, key))
      return true;
    std::optional<std::string> holds =
        evaluateConstants(body.expr, shape, body.operands);
    if (!holds)
      return false;
    int64_t inner = llvm::product_of(ArrayRef(shape).drop_front(rowAxis + 1));
    for (int64_t k = 0; k < std::ssize(*holds); ++k)
      if ((*holds)[k])
        tiles.set(k / inner % shape[rowAxis] / tileRows);
    marked.push_back(std::move(key));
    return true;
  }

  llvm::BitVector tiles;

private:
  int64_t tileRows;
  std::vector<std::tuple<Expr, SmallVector<Value, 4>, Shape, int64_t>> marked;
};

} // namespace

std::optional<llvm::BitVector> findLateTiles(ArrayRef<RowMap> maps,
                                             int64_t tileRows,
                                             function_ref<bool(Value)> isLate) {
  TileMarker marker(dag::shapeOf(maps[0].first->getResult(0))[maps[0].second],
                    tileRows);
  // This says for each map whether it may be late even in an unmarked tile.
  DenseMap<Operation *, bool> isLateAnywhere;
  auto readsLate = [&](Value array) {
    auto member = isLateAnywhere.find(array.getDefiningOp());
    return member == isLateAnywhere.end() ? isLate(array) : member->second;
  };
  for (auto [map, rowAxis] : maps) {
    bool isAnywhere = llvm::any_of(map.getInputs(), readsLate);
    if (isAnywhere) {
      MapBuilder scalars(dag::shapeOf(map));
      isAnywhere =
          !marker.mark(scalars, whereLate(scalars, map, readsLate), rowAxis);
    }
    isLateAnywhere[map] = isAnywhere;
  }
  for (auto [map, rowAxis] : maps)
    if (isLateAnywhere.at(map) &&
        llvm::any_of(map->getUsers(), [&](Operation *user) {
          return !isLateAnywhere.contains(user);
        }))
      return std::nullopt;
  constexpr size_t mostTilesPerEarlyOne = 8;
  size_t early = marker.tiles.size() - marker.tiles.count();
  if (early == 0 || early * mostTilesPerEarlyOne < marker.tiles.size())
    return std::nullopt;
  return std::move(marker.tiles);
}

} // namespace dagplan::fusion
