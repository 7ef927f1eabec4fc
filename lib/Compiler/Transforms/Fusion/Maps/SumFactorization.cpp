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

/// A product whose matrix has its rows and columns on its last two axes. Any
/// axes before those number *layers*, such as the directions of a derivative,
/// and each layer has factors of its own.
struct LayeredProduct : ConstantProduct {
  /// The product's axis that runs along the matrix's rows.
  int64_t axis;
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
  const Instr &row = expr[at.end()[-2]];
  if (row.op != Opcode::Index || expr[at.back()].op != Opcode::Var)
    return std::nullopt;
  LayeredProduct product{*found, row.imm};
  for (auto [index, axis, extent] : llvm::zip_equal(
           at, found->matrix.axes, dag::shapeOf(found->matrix.array))) {
    // With all its values in bounds, such a Var starts at 0.
    bool isSummed = expr[index].op == Opcode::Var;
    if (!axis.isPlain || llvm::count(at, index) > 1 ||
        (isSummed && scalar::constantExtent(expr, index) != extent))
      return std::nullopt;
    if (isSummed && index != at.back()) {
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

/// A partial sum exceeds the matrix's own terms by as much as a later factor
/// shrinks it. With a tiny column in that factor, it could overflow in vain.
bool hasTinyColumn(const Entries &factor, int64_t columns) {
  constexpr double tiny = 0x1p-10;
  std::vector<bool> isTiny(columns, true);
  for (auto [position, entry] : llvm::enumerate(factor))
    if (std::abs(entry) >= tiny)
      isTiny[position % columns] = false;
  return llvm::is_contained(isTiny, true);
}

struct Factors {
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
    Value matrix = product->matrix.array;
    int64_t terms =
        llvm::product_of(product->layerExtents) * dag::shapeOf(matrix).back();
    auto [entry, isNew] = known.try_emplace({matrix, terms});
    for (int64_t count : {3, 2})
      if (isNew && !entry->second)
        entry->second = findFactors(matrix, terms, count);
    if (entry->second)
      applyInTurn(map, *product, *entry->second);
    return entry->second.has_value();
  }

private:
  /// Whether `fitted` can stand for `entries` in a sum of this many terms.
  bool isWithinRounding(ArrayRef<double> fitted, ArrayRef<double> entries,
                        ArrayRef<double> sizes, int64_t terms,
                        DType dtype) const {
    // In single precision the bound of a long sum would cover true entries.
    double bound = dtype == DType::Float64 ? double(terms) * DBL_EPSILON / 2
                                           : 4 * FLT_EPSILON;
    double error = 0, allowed = 0;
    for (auto [a, b, size] : llvm::zip_equal(fitted, entries, sizes)) {
      error += std::abs(a - b);
      allowed += bound * std::abs(size);
      if (!fastMath && !(std::abs(a - b) <= bound * std::abs(size)))
        return false;
    }
    return std::isfinite(allowed) && error <= 2 * allowed;
  }

  std::optional<Factors> findFactors(Value matrix, int64_t terms,
                                     int64_t count) const {
    scalar::ConstantArray array = *constantArray(matrix);
    int64_t rows = array.shape.end()[-2], columns = array.shape.back();
    std::optional<KroneckerShape> shape =
        KroneckerShape::of(count, rows, columns);
    if (!shape || !savesMuch(*shape))
      return std::nullopt;
    Entries entries;
    for (int64_t k : llvm::seq(dag::sizeOf(matrix)))
      entries.push_back(std::bit_cast<double>(array.element(k)));
    // A sparse matrix is cheaper as it is.
    if (2 * llvm::count(entries, 0.0) > std::ssize(entries))
      return std::nullopt;
    auto folded = magnitudes.find(matrix);
    ArrayRef<double> sizes =
        folded == magnitudes.end() ? entries : folded->second;

    SmallVector<std::string, 3> bytes(count);
    for (size_t start = 0; start < entries.size(); start += rows * columns) {
      SmallVector<Entries, 3> factors =
          fitKronecker(ArrayRef(entries).slice(start, rows * columns), *shape);
      if (llvm::any_of(llvm::drop_end(factors), [&](const Entries &factor) {
            return hasTinyColumn(factor, shape->columns);
          }))
        return std::nullopt;
      for (auto [factor, all] : llvm::zip_equal(factors, bytes))
        for (double &entry : factor)
          entry = appendRounded(all, entry, array.dtype);
      Entries fitted = multiplyKronecker(factors, *shape);
      for (size_t row = 0; row < fitted.size(); row += columns)
        if (!isWithinRounding(ArrayRef(fitted).slice(row, columns),
                              ArrayRef(entries).slice(start + row, columns),
                              sizes.slice(start + row, columns), terms,
                              array.dtype))
          return std::nullopt;
    }
    Shape extents(array.shape.drop_back(2));
    extents.append({shape->rows, shape->columns});
    OpBuilder builder(matrix.getDefiningOp());
    return Factors{*shape, llvm::map_to_vector<3>(bytes, [&](StringRef own) {
                     return createConstant(builder, matrix.getLoc(),
                                           array.dtype, extents, own);
                   })};
  }

  /// Appends `value` as an element of this dtype, and returns that element.
  static double appendRounded(std::string &bytes, double value, DType dtype) {
    auto append = [&](auto element) {
      bytes.append(reinterpret_cast<const char *>(&element), sizeof element);
      return double(element);
    };
    return dtype == DType::Float64 ? append(value) : append(float(value));
  }

  /// The partial sums keep the layers apart, on axes before the product's own.
  /// In place of the product's row they have the digits, each of which is that
  /// of a column until its factor has been applied, and then that of a row.
  static void applyInTurn(dag::MapOp map, const LayeredProduct &product,
                          const Factors &factors) {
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
  /// The factors of each matrix, for sums of some number of terms.
  DenseMap<std::pair<Value, int64_t>, std::optional<Factors>> known;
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
