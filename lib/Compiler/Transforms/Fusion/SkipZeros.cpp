// Rewrites a product with a sparse constant matrix as a sum over its nonzero
// entries, without losing a NaN or an infinity.

#include "Maps/Products.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_SKIPZEROS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// A term that is read through a table costs about as much as this many terms
/// of a dense product.
constexpr int64_t costOfIndirection = 5;
/// Counting NaNs and infinities reads every column, which pays only if this
/// many results share the count.
constexpr int64_t minResultsPerCount = 8;

/// A product that sums over every column of its matrix.
struct Product : ConstantProduct {
  /// The matrix's shape, with 1 for the axes that are summed over.
  Shape rows;
};

std::optional<Product> matchProduct(dag::MapOp map) {
  std::optional<ConstantProduct> found = matchConstantProduct(map);
  if (!found || found->matrix.axes.size() == dag::maxAxes)
    return std::nullopt;
  const Expr &expr = exprOf(map);
  Product product{*found, Shape(dag::shapeOf(found->matrix.array))};
  llvm::SmallDenseSet<InstrId> summed;
  for (auto [index, extent] :
       llvm::zip_equal(expr[found->matrix.id].args, product.rows)) {
    if (expr[index].op == Opcode::Index || expr[index].op == Opcode::Const)
      continue;
    // With all its values in bounds, such a Var starts at 0.
    if (expr[index].op != Opcode::Var || !summed.insert(index).second ||
        scalar::constantExtent(expr, index) != std::exchange(extent, 1))
      return std::nullopt;
  }
  return summed.size() == found->vars.size() ? std::optional(product)
                                             : std::nullopt;
}

/// Returns the positions of the nonzero entries of each row.
std::vector<SmallVector<int64_t>>
findEntries(const scalar::ConstantArray &matrix, ArrayRef<int64_t> rows) {
  std::vector<SmallVector<int64_t>> entries(llvm::product_of(rows));
  for (int64_t k = 0, size = llvm::product_of(matrix.shape); k < size; ++k) {
    if (std::bit_cast<double>(matrix.element(k)) == 0)
      continue;
    int64_t row = 0;
    for (auto [axis, extent] : llvm::enumerate(rows))
      row = row * extent +
            k / llvm::product_of(matrix.shape.drop_front(axis + 1)) % extent;
    entries[row].push_back(k);
  }
  return entries;
}

/// Returns the position of the first zero in a row, which must have one.
int64_t findZero(const scalar::ConstantArray &matrix, ArrayRef<int64_t> rows,
                 int64_t row) {
  for (int64_t column = 0;; ++column) {
    int64_t position = 0, stride = 1, ofRow = row, ofColumn = column;
    for (size_t axis = rows.size(); axis-- > 0;) {
      int64_t &digits = rows[axis] == 1 ? ofColumn : ofRow;
      position += stride * (digits % matrix.shape[axis]);
      digits /= matrix.shape[axis];
      stride *= matrix.shape[axis];
    }
    if (std::bit_cast<double>(matrix.element(position)) == 0)
      return position;
  }
}

bool hasManyZeros(const scalar::ConstantArray &matrix) {
  int64_t size = llvm::product_of(matrix.shape);
  int64_t allowed = size / costOfIndirection;
  for (int64_t k = 0; k < size && allowed >= 0; ++k)
    allowed -= std::bit_cast<double>(matrix.element(k)) != 0;
  return size <= INT32_MAX && allowed >= 0;
}

/// Returns the map's shape, with 1 for each axis along which the other factor
/// does not vary. Returns nothing if both factors vary along some axis.
std::optional<Shape> shapeOfOtherFactor(dag::MapOp map,
                                        const Product &product) {
  MapBuilder scalars(dag::shapeOf(map));
  InstrId other = scalars.import(exprOf(map), [&](const Instr &instr) {
    return scalars.translateRead(map, instr, scalars.indices());
  })[product.other];
  Shape shape(scalars.shape());
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    dag::LoopSet bit = dag::axisBit(int64_t(axis));
    if (!(scalars.loopsOf(other) & bit))
      extent = 1;
    else if (product.matrix.loops() & bit)
      return std::nullopt;
  }
  return shape;
}

/// Returns 1 for a NaN or an infinity, and 0 for any other value.
InstrId countNonFinite(MapBuilder &scalars, InstrId value) {
  DType type = scalars[value].type;
  InstrId isNonFinite = scalars.make(Opcode::IsNan, DType::Bool,
                                     scalars.binary(Opcode::Sub, value, value));
  return scalars.select(isNonFinite, scalars.integer(1, type),
                        scalars.integer(0, type));
}

/// Creates a map of this shape that counts the other factor's NaNs and
/// infinities over all columns.
Value countInAllColumns(dag::MapOp map, const Product &product,
                        ArrayRef<int64_t> shape) {
  MapBuilder scalars(shape);
  auto ids = scalars.import(exprOf(map), [&](const Instr &instr) {
    return scalars.translateRead(map, instr, scalars.indices());
  });
  InstrId count = countNonFinite(scalars, ids[product.other]);
  for (InstrId var : llvm::reverse(product.vars))
    count = scalars.reduce(Opcode::Add, ids[var], count);
  OpBuilder builder(map);
  return scalars.create(builder, map.getLoc(), count);
}

/// The tables that have been made, by their type and contents. Products that
/// read the same tables can share those loads.
using Tables = DenseMap<std::pair<Attribute, ArrayRef<int64_t>>, Value>;

void skipZeros(dag::MapOp map, const Product &product,
               const scalar::ConstantArray &matrix, bool fastMath,
               Tables &tables) {
  std::vector<SmallVector<int64_t>> entries = findEntries(matrix, product.rows);
  int64_t terms = 1;
  for (ArrayRef<int64_t> row : entries)
    terms = std::max(terms, std::ssize(row));
  int64_t columns = llvm::product_of(matrix.shape) / std::ssize(entries);
  if (terms * costOfIndirection > columns)
    return;
  Value inAllColumns;
  if (!fastMath) {
    std::optional<Shape> counted = shapeOfOtherFactor(map, product);
    if (!counted ||
        llvm::product_of(*counted) * minResultsPerCount > dag::sizeOf(map) ||
        dag::sizeOf(map) == 0)
      return;
    inAllColumns = countInAllColumns(map, product, *counted);
  }

  // A shorter row is padded with one of its own zeros. A zero in a column where
  // the row has an entry would turn an infinite term there into NaN.
  for (auto [row, list] : llvm::enumerate(entries))
    list.resize(terms, findZero(matrix, product.rows, int64_t(row)));

  OpBuilder builder(map);
  Shape shape = product.rows;
  shape.push_back(terms);
  auto tabulate = [&](DType dtype, auto bytesAt) {
    std::string bytes;
    for (ArrayRef<int64_t> row : entries)
      for (int64_t position : row)
        bytes += bytesAt(position);
    auto table = createConstant(builder, map.getLoc(), dtype, shape, bytes)
                     .getDefiningOp<dag::ConstantOp>();
    return tables.try_emplace({table.getData(), dag::shapeOf(table)}, table)
        .first->second;
  };

  const Expr &expr = exprOf(map);
  ArrayRef<InstrId> indices = expr[product.matrix.id].args;
  MapBuilder scalars(dag::shapeOf(map));
  Indices at;
  for (InstrId index : indices)
    at.push_back(expr[index].op == Opcode::Var ? scalars.integer(0)
                                               : scalars.make(expr[index]));
  at.push_back(scalars.var(0, scalars.integer(0), scalars.integer(terms)));
  DenseMap<int64_t, InstrId> columnOfLevel;
  for (auto [axis, index] : llvm::enumerate(indices)) {
    if (expr[index].op != Opcode::Var)
      continue;
    Value columns = tabulate(DType::Int32, [&](int64_t position) {
      auto bytes = std::bit_cast<std::array<char, 4>>(static_cast<int32_t>(
          position / llvm::product_of(matrix.shape.drop_front(axis + 1)) %
          matrix.shape[axis]));
      return std::string(bytes.data(), bytes.size());
    });
    columnOfLevel[expr[index].imm] =
        scalars.cast(scalars.read(columns, at), DType::Int64);
  }
  int64_t itemBytes = itemSize(matrix.dtype);
  Value values = tabulate(matrix.dtype, [&](int64_t position) {
    return matrix.bytes.substr(position * itemBytes, itemBytes).str();
  });
  InstrId other =
      scalars.import(expr, [&](const Instr &instr) -> std::optional<InstrId> {
        if (instr.op == Opcode::Var)
          return columnOfLevel.at(instr.imm);
        if (instr.op == Opcode::Reduce)
          return instr.args[1];
        return scalars.translateRead(map, instr, scalars.indices());
      })[product.other];
  InstrId sum = scalars.reduce(
      Opcode::Add, at.back(),
      scalars.binary(Opcode::Mul, scalars.read(values, at), other));
  if (inAllColumns) {
    // Any NaN or infinity that the row's own columns lack would meet a zero.
    InstrId own =
        scalars.reduce(Opcode::Add, at.back(), countNonFinite(scalars, other));
    InstrId all = scalars.read(
        inAllColumns,
        scalars.broadcast(scalars.indices(), dag::shapeOf(inAllColumns)));
    InstrId nan = scalars.make(Opcode::Const, matrix.dtype, {},
                               std::bit_cast<int64_t>(double(NAN)));
    // The outer Select lets a kernel skip that count where all is finite.
    InstrId hasAny =
        scalars.binary(Opcode::Lt, scalars.integer(0, matrix.dtype), all);
    sum = scalars.select(
        hasAny, scalars.select(scalars.binary(Opcode::Lt, own, all), nan, sum),
        sum);
  }
  scalars.assignTo(map, sum);
}

struct SkipZerosPass : impl::SkipZerosBase<SkipZerosPass> {
  using Base::Base;

  void runOnOperation() override {
    DenseMap<Value, bool> isSparse;
    Tables tables;
    for (auto map : getOperation().getOps<dag::MapOp>()) {
      std::optional<Product> product = matchProduct(map);
      if (!product)
        continue;
      scalar::ConstantArray matrix = *constantArray(product->matrix.array);
      auto [entry, isNew] = isSparse.try_emplace(product->matrix.array);
      if (isNew)
        entry->second = hasManyZeros(matrix);
      if (entry->second)
        skipZeros(map, *product, matrix, fastMath, tables);
    }
    if (llvm::is_contained(llvm::make_second_range(isSparse), true))
      eraseDeadNodes(*getOperation().getBody());
  }
};

} // namespace
} // namespace dagplan::fusion
