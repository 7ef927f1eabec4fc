// Splits the row and the column of a product's matrix into one digit for each
// factor, and makes a map that sums over each digit of the column.

#include "SumFactorization.h"

#include "Products.h"
#include "dagplan/Compiler/Scalar/Scopes.h"
#include "dagplan/Compiler/Transforms/Fusion/Constants.h"

#include <bit>
#include <cfloat>
#include <cmath>

using namespace mlir;

namespace dagplan::fusion {
namespace {

/// A product whose matrix has its rows and columns on its last two axes, in
/// either order. Any axes before those number *layers*, such as the directions
/// of a derivative, and each layer has factors of its own.
struct LayeredProduct : ConstantProduct {
  /// The product's axis that runs along the matrix's rows.
  int64_t axis;
  int64_t rows, columns;
  /// Whether the columns, which are summed over, come before the rows.
  bool isTransposed;
  /// The sums over the layers, and their extents.
  SmallVector<InstrId, 2> layerVars;
  Shape layerExtents;
};

std::optional<LayeredProduct> matchLayeredProduct(dag::MapOp map) {
  std::optional<ConstantProduct> found = matchConstantProduct(map);
  if (!found || found->matrix.axes.size() < 2)
    return std::nullopt;
  const Expr &expr = exprOf(map);
  ArrayRef<InstrId> at = expr[found->matrix.id].args;
  bool isTransposed = expr[at.back()].op == Opcode::Index;
  size_t rowAxis = at.size() - (isTransposed ? 1 : 2);
  size_t columnAxis = at.size() - (isTransposed ? 2 : 1);
  if (expr[at[rowAxis]].op != Opcode::Index ||
      expr[at[columnAxis]].op != Opcode::Var)
    return std::nullopt;
  ArrayRef<int64_t> shape = dag::shapeOf(found->matrix.array);
  LayeredProduct product{*found, expr[at[rowAxis]].imm, shape[rowAxis],
                         shape[columnAxis], isTransposed};
  for (auto [index, axis, extent] :
       llvm::zip_equal(at, found->matrix.axes, shape)) {
    // With all its values in bounds, such a Var starts at 0.
    bool isSummed = expr[index].op == Opcode::Var;
    if (!axis.isPlain || llvm::count(at, index) > 1 ||
        (isSummed && scalar::constantExtent(expr, index) != extent))
      return std::nullopt;
    if (isSummed && index != at[columnAxis]) {
      product.layerVars.push_back(index);
      product.layerExtents.push_back(extent);
    }
  }
  dag::LoopSet alongRows = dag::axisBit(product.axis);
  if (product.layerVars.size() + 1 != product.vars.size() ||
      (scalar::Scopes(expr).loopsOf(product.other) & alongRows) ||
      llvm::any_of(Reads(map).all, [&](const Read &read) {
        return read.id != product.matrix.id && (read.loops() & alongRows);
      }))
    return std::nullopt;
  return product;
}

/// Whether the factors take at most two thirds of the time of the whole matrix.
bool savesMuch(KroneckerShape shape) {
  // Storing a partial sum takes about as long as this many terms.
  constexpr double store = 4;
  auto rows = double(shape.rows), columns = double(shape.columns);
  double sums = std::pow(columns, shape.count), time = 0;
  for (int64_t k = 0; k < shape.count; ++k) {
    sums *= rows / columns;
    time += sums * (columns + store);
  }
  return 1.5 * time <= std::pow(rows * columns, shape.count);
}

/// Returns `entryAt` of each position, with the matrix's rows before its
/// columns.
Entries inRows(const LayeredProduct &product,
               function_ref<double(int64_t)> entryAt) {
  Entries entries;
  int64_t layer = product.rows * product.columns;
  for (int64_t start = 0; start < dag::sizeOf(product.matrix.array);
       start += layer)
    for (int64_t row : llvm::seq(product.rows))
      for (int64_t column : llvm::seq(product.columns))
        entries.push_back(entryAt(
            start + (product.isTransposed ? column * product.rows + row
                                          : row * product.columns + column)));
  return entries;
}

struct FactorConstants {
  KroneckerShape shape;
  /// Each is a constant with the layers of the matrix.
  SmallVector<Value, 3> matrices;
};

class SumFactorizer {
public:
  SumFactorizer(const Magnitudes &magnitudes, bool fastMath)
      : magnitudes(magnitudes), fastMath(fastMath) {}

  bool rewrite(dag::MapOp map) {
    // Fitting takes about as long as applying the matrix to this many vectors.
    constexpr int64_t minVectors = 64;
    std::optional<LayeredProduct> product = matchLayeredProduct(map);
    // The maps that are made have up to two more axes for the digits.
    if (!product || dag::placementMark.of(map) ||
        dag::sizeOf(map) < minVectors * dag::shapeOf(map)[product->axis] ||
        dag::shapeOf(map).size() + product->layerVars.size() + 2 >
            dag::maxRowRank)
      return false;
    int64_t terms = llvm::product_of(product->layerExtents) * product->columns;
    auto [entry, isNew] = known.try_emplace(
        {product->matrix.array, terms, product->isTransposed});
    for (int64_t count : {3, 2})
      if (isNew && !entry->second)
        entry->second = findFactors(*product, terms, count);
    if (entry->second)
      applyInTurn(map, *product, *entry->second);
    return entry->second.has_value();
  }

private:
  std::optional<FactorConstants> findFactors(const LayeredProduct &product,
                                             int64_t terms,
                                             int64_t count) const {
    std::optional<KroneckerShape> shape =
        KroneckerShape::of(count, product.rows, product.columns);
    if (!shape || !savesMuch(*shape))
      return std::nullopt;
    Value matrix = product.matrix.array;
    scalar::ConstantArray array = *constantArray(matrix);
    Entries entries = inRows(product, [&](int64_t position) {
      return std::bit_cast<double>(array.element(position));
    });
    // A sparse matrix is cheaper as it is.
    if (2 * llvm::count(entries, 0.0) > std::ssize(entries))
      return std::nullopt;
    Entries folded;
    if (auto found = magnitudes.find(matrix); found != magnitudes.end())
      folded = inRows(product, [&](int64_t k) { return found->second[k]; });
    ArrayRef<double> sizes = folded.empty() ? entries : folded;
    // In single precision the bound of a long sum would cover true entries.
    bool isSingle = array.dtype == DType::Float32;
    double relative =
        isSingle ? 4 * FLT_EPSILON : double(terms) * DBL_EPSILON / 2;

    SmallVector<std::string, 3> bytes(count);
    size_t layer = product.rows * product.columns;
    for (size_t start = 0; start < entries.size(); start += layer) {
      auto factors = findKroneckerFactors(
          ArrayRef(entries).slice(start, layer), *shape,
          {sizes.slice(start, layer), relative, fastMath, isSingle});
      if (!factors)
        return std::nullopt;
      for (auto [factor, all] : llvm::zip_equal(*factors, bytes))
        for (double entry : factor)
          isSingle ? append(all, float(entry)) : append(all, entry);
    }
    Shape extents(array.shape.drop_back(2));
    extents.append({shape->rows, shape->columns});
    OpBuilder builder(matrix.getDefiningOp());
    return FactorConstants{*shape,
                           llvm::map_to_vector<3>(bytes, [&](StringRef own) {
                             return createConstant(builder, matrix.getLoc(),
                                                   array.dtype, extents, own);
                           })};
  }

  static void append(std::string &bytes, auto element) {
    bytes.append(reinterpret_cast<const char *>(&element), sizeof element);
  }

  /// The partial sums keep the layers apart, on axes before the product's own.
  /// In place of the product's row they have the digits, each of which is that
  /// of a column until its factor has been applied, and then that of a row.
  static void applyInTurn(dag::MapOp map, const LayeredProduct &product,
                          const FactorConstants &factors) {
    const Expr &expr = exprOf(map);
    auto [count, rows, columns] = factors.shape;
    Shape digits(count, columns);
    OpBuilder builder(map);
    Value partial;
    for (int64_t k = count; k-- > 0;) {
      Shape before = digits;
      digits[k] = rows;
      Shape shape = k > 0 ? product.layerExtents : Shape();
      size_t layerAxes = shape.size();
      llvm::append_range(shape, withDigits(dag::shapeOf(map), product, digits));
      MapBuilder scalars(shape);
      Indices all = scalars.indices(), vars;
      auto addVar = [&](int64_t extent) {
        return vars.emplace_back(scalars.var(
            std::ssize(vars), scalars.integer(0), scalars.integer(extent)));
      };
      Indices layers(ArrayRef(all).take_front(layerAxes));
      if (k == 0)
        for (int64_t extent : product.layerExtents)
          layers.push_back(addVar(extent));
      Indices at(ArrayRef(all).drop_front(layerAxes));
      InstrId column = addVar(columns);
      InstrId row = std::exchange(at[product.axis + k], column);
      InstrId wholeColumn =
          scalars.flatten(ArrayRef(at).slice(product.axis, count), before);
      Indices own = at;
      own.erase(own.begin() + product.axis + 1,
                own.begin() + product.axis + count);
      own[product.axis] = scalars.integer(0);
      auto ids = scalars.import(
          expr, [&](const Instr &instr) -> std::optional<InstrId> {
            if (instr.op == Opcode::Index)
              return own[instr.imm];
            if (instr.op == Opcode::Reduce)
              return instr.args[1];
            if (instr.op != Opcode::Var)
              return scalars.translateRead(map, instr, own);
            for (auto [var, layer] : llvm::zip(product.layerVars, layers))
              if (expr[var].imm == instr.imm)
                return layer;
            return wholeColumn;
          });
      Indices inFactor;
      for (InstrId index : ArrayRef(expr[product.matrix.id].args).drop_back(2))
        inFactor.push_back(ids[index]);
      inFactor.append({row, column});
      layers.append(at);
      InstrId sum = scalars.binary(
          Opcode::Mul, scalars.read(factors.matrices[k], inFactor),
          partial ? scalars.read(partial, layers) : ids[product.other]);
      for (InstrId var : llvm::reverse(vars))
        sum = scalars.reduce(Opcode::Add, var, sum);
      partial = scalars.create(builder, map.getLoc(), sum);
    }
    MapBuilder scalars(dag::shapeOf(map));
    Indices at = scalars.indices();
    Indices rowDigits = scalars.unflatten(at[product.axis], digits);
    scalars.assignTo(map,
                     scalars.read(partial, withDigits(at, product, rowDigits)));
  }

  /// Returns `list` with `digits` in the place of the entry for the rows.
  template <typename Digits, typename List>
  static Digits withDigits(const List &list, const LayeredProduct &product,
                           const Digits &digits) {
    Digits all(list.begin(), list.end());
    all.insert(all.erase(all.begin() + product.axis), digits.begin(),
               digits.end());
    return all;
  }

  const Magnitudes &magnitudes;
  bool fastMath;
  /// The factors of each matrix, by the number of terms in its sums and by
  /// whether it is transposed.
  DenseMap<std::tuple<Value, int64_t, int>, std::optional<FactorConstants>>
      known;
};

} // namespace

void factorizeSums(Block &block, const Magnitudes &magnitudes, bool fastMath) {
  SumFactorizer factorizer(magnitudes, fastMath);
  bool hasChanged = false;
  for (auto map : block.getOps<dag::MapOp>())
    hasChanged |= factorizer.rewrite(map);
  if (hasChanged)
    eraseDeadNodes(block);
}

} // namespace dagplan::fusion
