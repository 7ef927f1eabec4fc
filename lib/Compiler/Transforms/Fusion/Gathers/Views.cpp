// Evaluates the indices of gathers into tables, and writes views back as maps.

#include "Views.h"

#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"

#include <cstring>
#include <numeric>

using namespace mlir;

namespace dagplan::fusion {
namespace {

constexpr int maxKnownDepth = 3;
constexpr size_t maxKnownInstrs = 32;

/// Returns the element of `map`, with its known operands inlined up to the
/// constants.
// NOLINTNEXTLINE(misc-no-recursion): at most maxKnownDepth deep.
InstrId expand(MapBuilder &scalars, dag::MapOp map, ArrayRef<InstrId> indices,
               function_ref<bool(Value)> isKnown) {
  // NOLINTNEXTLINE(misc-no-recursion)
  auto reader = [&](Value array, ArrayRef<InstrId> at) {
    auto producer = array.getDefiningOp<dag::MapOp>();
    return producer && isKnown(array) ? expand(scalars, producer, at, isKnown)
                                      : scalars.read(array, at);
  };
  return scalars.instantiate(map, indices, reader);
}

/// Creates a constant for a table, in the narrowest dtype. It has no location,
/// because nodes share tables.
Value narrowConstant(OpBuilder &builder, const IndexTable &table) {
  int32_t largest = *llvm::max_element(table.entries);
  DType dtype = largest <= UINT8_MAX    ? DType::UInt8
                : largest <= UINT16_MAX ? DType::UInt16
                                        : DType::Int32;
  std::string bytes(table.entries.size() * itemSize(dtype), '\0');
  auto fill = [&]<typename T>(T) {
    for (auto [k, entry] : llvm::enumerate(table.entries)) {
      auto value = static_cast<T>(std::max(entry, 0));
      std::memcpy(&bytes[k * sizeof(T)], &value, sizeof(T));
    }
  };
  if (dtype == DType::UInt8)
    fill(uint8_t{});
  else if (dtype == DType::UInt16)
    fill(uint16_t{});
  else
    fill(int32_t{});
  return createConstant(builder, builder.getUnknownLoc(), dtype, table.shape,
                        bytes);
}

} // namespace

Views::Views(Block &block) : block(block), budget(int64_t{1} << 22) {
  constexpr int64_t entriesPerConstant = 64;
  for (Operation &op : block) {
    auto map = dyn_cast<dag::MapOp>(op);
    if (auto constant = dyn_cast<dag::ConstantOp>(op)) {
      known[constant] = 0;
      budget += entriesPerConstant * dag::sizeOf(constant);
    } else if (map && !isInexact(dag::dtypeOf(map)) &&
               exprOf(map).instrs.size() <= maxKnownInstrs &&
               !scalar::hasReduction(exprOf(map))) {
      int depth = 1;
      for (Value input : map.getInputs())
        depth = std::max(depth, known.lookup_or(input, maxKnownDepth) + 1);
      if (depth <= maxKnownDepth)
        known[map] = depth;
    }
  }
}

std::optional<Views::Gather> Views::matchGather(dag::MapOp map) const {
  const Expr &expr = exprOf(map);
  if (expr.root().op != Opcode::At || scalar::hasReduction(expr))
    return std::nullopt;
  Gather gather{map.getInputs()[expr.root().imm], false};
  if (known.contains(gather.source) || dag::sizeOf(map) == 0 ||
      std::max(dag::sizeOf(gather.source), dag::sizeOf(map)) > INT32_MAX)
    return std::nullopt;
  for (const Instr &instr : ArrayRef(expr.instrs).drop_back())
    if (scalar::isRead(instr)) {
      if (!known.contains(map.getInputs()[instr.imm]))
        return std::nullopt;
      gather.breaksRows = true;
    }
  ArrayRef<int64_t> from = dag::shapeOf(gather.source);
  ArrayRef<int64_t> to = dag::shapeOf(map);
  gather.breaksRows |= from.size() >= 2 && to.size() == from.size() + 1 &&
                       from[0] == to[0] * to[1] &&
                       from.drop_front() == to.drop_front(2) &&
                       isa<dag::MapOp>(gather.source.getDefiningOp());
  return gather;
}

const IndexTable *Views::tabulate(MapBuilder &scalars, InstrId value) {
  IndexTable table{Shape(scalars.shape()), {}};
  for (auto [axis, extent] : llvm::enumerate(table.shape))
    if (!(scalars.loopsOf(value) & dag::axisBit(int64_t(axis))))
      extent = 1;
  MapBody body = scalars.body(scalars.cast(value, DType::Int32));
  // A table must agree with the kernels that still compute the same value.
  if (!llvm::all_of(body.expr.instrs, isPredictable))
    return nullptr;
  MLIRContext *context = block.getParentOp()->getContext();
  std::vector<const void *> key{
      dag::ExprAttr::get(context, body.expr).getAsOpaquePointer(),
      DenseI64ArrayAttr::get(context, table.shape).getAsOpaquePointer()};
  for (Value operand : body.operands)
    key.push_back(operand.getAsOpaquePointer());
  auto [entry, isNew] = tabulated.try_emplace(key);
  if (!isNew || !isWithinBudget())
    return entry->second;
  if (std::optional<std::string> bytes =
          evaluateConstants(body.expr, table.shape, body.operands)) {
    table.entries.resize(llvm::product_of(table.shape));
    std::memcpy(table.entries.data(), bytes->data(), bytes->size());
    entry->second = pool.intern(std::move(table));
  }
  return entry->second;
}

bool Views::isInRange(const IndexTable *table, int64_t extent) {
  auto [largest, isNew] = largestEntries.try_emplace(table);
  // Read as unsigned, a negative entry is larger than any extent.
  if (isNew)
    largest->second = std::ranges::max(table->entries, std::less<uint32_t>());
  return largest->second < extent;
}

/// Returns the mask, if every reader is `select(mask, gather, other)` with the
/// same known mask.
const IndexTable *Views::usedElements(dag::MapOp gather) {
  if (isMaterialized(gather))
    return nullptr;
  const IndexTable *mask = nullptr;
  for (Operation *user : gather->getUsers()) {
    auto map = dyn_cast<dag::MapOp>(user);
    if (!map || dag::shapeOf(map) != dag::shapeOf(gather) ||
        exprOf(map).root().op != Opcode::Select)
      return nullptr;
    MapBuilder scalars(dag::shapeOf(map));
    Instr select =
        scalars[expand(scalars, map, scalars.indices(),
                       [&](Value array) { return known.contains(array); })];
    auto readsGather = [&](InstrId id) {
      return llvm::is_contained(scalars.body(id).operands, gather.getResult());
    };
    if (select.op != Opcode::Select ||
        select.args[1] != scalars.read(gather, scalars.indices()) ||
        readsGather(select.args[2]))
      return nullptr;
    const IndexTable *condition = tabulate(scalars, select.args[0]);
    if (!condition || (mask && condition != mask))
      return nullptr;
    mask = condition;
  }
  return mask;
}

const View *Views::viewOf(dag::MapOp gather) {
  MapBuilder scalars(dag::shapeOf(gather));
  Instr read =
      scalars[expand(scalars, gather, scalars.indices(),
                     [&](Value array) { return known.contains(array); })];
  if (read.op != Opcode::At)
    return nullptr;
  View view{Shape(scalars.shape()), {}, usedElements(gather)};
  for (auto [index, extent] :
       llvm::zip_equal(read.args, dag::shapeOf(scalars.arrayOf(read)))) {
    const IndexTable *table = tabulate(scalars, index);
    if (!table || !isInRange(table, extent))
      return nullptr;
    view.indices.push_back(table);
  }
  return &*views.insert(view).first;
}

const IndexTable *Views::lookUpOnce(const IndexTable *table, const View *view) {
  std::vector<const void *> key{table};
  llvm::append_range(key, view->indices);
  if (view->indices.empty())
    key.push_back(view);
  const IndexTable *&result = lookedUp[key];
  if (!result)
    result = pool.intern(lookUp(*table, view->indices, view->shape.size()));
  return result;
}

const View *Views::compose(const View *outer, const View *inner) {
  View view{outer->shape,
            {},
            inner->isUsed ? lookUpOnce(inner->isUsed, outer) : outer->isUsed};
  for (const IndexTable *table : inner->indices)
    view.indices.push_back(lookUpOnce(table, outer));
  return &*views.insert(view).first;
}

const View *Views::narrow(const View *view, ArrayRef<int64_t> operandShape) {
  size_t rank = view->shape.size();
  View narrowed;
  for (auto [table, extent] :
       llvm::zip_equal(ArrayRef(view->indices).take_back(operandShape.size()),
                       operandShape))
    narrowed.indices.push_back(extent == 1 ? pool.intern({Shape(rank, 1), {0}})
                                           : table);
  if (narrowed.indices == view->indices)
    return view;
  narrowed.shape = commonShape(narrowed.indices, rank);
  if (view->isUsed && broadcastsTo(view->isUsed->shape, narrowed.shape))
    narrowed.isUsed = view->isUsed;
  return &*views.insert(narrowed).first;
}

const IndexTable *Views::identity(size_t rank, size_t axis, int64_t extent) {
  IndexTable table{Shape(rank, 1), std::vector<int32_t>(extent)};
  table.shape[axis] = extent;
  std::iota(table.entries.begin(), table.entries.end(), 0);
  return pool.intern(std::move(table));
}

std::optional<size_t> Views::countRowAxes(const View *view,
                                          ArrayRef<int64_t> shape) {
  size_t rank = view->shape.size();
  if (shape.empty() || rank < shape.size())
    return std::nullopt;
  size_t count = rank - shape.size() + 1;
  for (size_t axis = count; axis < rank; ++axis) {
    size_t own = axis - count + 1;
    if (view->shape[axis] != shape[own] || view->indices[0]->shape[axis] != 1 ||
        view->indices[own] != identity(rank, axis, shape[own]))
      return std::nullopt;
  }
  while (count > 1 && view->shape[count - 1] == 1)
    --count;
  return count;
}

const View *Views::withSameRows(const View *view, size_t rowAxes,
                                ArrayRef<int64_t> shape) {
  const View *&result = sameRows[{view, rowAxes, Shape(shape)}];
  if (result)
    return result;
  View rows{Shape(ArrayRef(view->shape).take_front(rowAxes))};
  llvm::append_range(rows.shape, shape.drop_front());
  size_t rank = rows.shape.size();
  // This gives null for a table that varies within a row.
  auto withRank = [&](const IndexTable *table) -> const IndexTable * {
    if (!table ||
        llvm::product_of(ArrayRef(table->shape).drop_front(rowAxes)) > 1)
      return nullptr;
    IndexTable copy = *table;
    copy.shape.resize(rank, 1);
    return pool.intern(std::move(copy));
  };
  rows.indices.push_back(withRank(view->indices[0]));
  for (size_t axis = rowAxes; axis < rank; ++axis)
    rows.indices.push_back(identity(rank, axis, rows.shape[axis]));
  rows.isUsed = withRank(view->isUsed);
  return result = &*views.insert(rows).first;
}

InstrId Views::indexFrom(MapBuilder &scalars, const IndexTable *table,
                         const IndexTable *isUsed, int64_t extent) {
  auto [entry, isNew] = written.try_emplace({table, isUsed, extent});
  Written &form = entry->second;
  if (isNew) {
    IndexTable loose = isUsed && broadcastsTo(isUsed->shape, table->shape)
                           ? masked(*table, *isUsed)
                           : *table;
    loose.shrink();
    form.affine = loose.affineForm(extent);
    auto builder = OpBuilder::atBlockBegin(&block);
    if (!form.affine)
      form.constant = narrowConstant(builder, loose);
  }
  if (form.constant)
    return scalars.cast(
        scalars.read(
            form.constant,
            scalars.broadcast(scalars.indices(), dag::shapeOf(form.constant))),
        DType::Int64);
  ArrayRef<int64_t> affine = *form.affine;
  InstrId index = scalars.integer(affine.front());
  for (auto [axis, slope] : llvm::enumerate(affine.drop_front()))
    index = scalars.scaleAdd(scalars.index(int64_t(axis)), slope, index);
  return index;
}

Value Views::createGather(OpBuilder &builder, Location location, Value source,
                          const View *view) {
  MapBuilder scalars(view->shape);
  Indices indices;
  for (auto [table, extent] :
       llvm::zip_equal(view->indices, dag::shapeOf(source)))
    indices.push_back(indexFrom(scalars, table, view->isUsed, extent));
  dag::MapOp gather =
      scalars.create(builder, location, scalars.read(source, indices));
  Value constant = foldToConstant(gather);
  return constant ? constant : gather.getResult();
}

} // namespace dagplan::fusion
