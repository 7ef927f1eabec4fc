// With its entries reordered, a Kronecker product is an outer product of
// vectors. Alternating least squares finds those, one at a time.

#include "Kronecker.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace dagplan::fusion {
namespace {

int64_t power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  while (exponent-- > 0)
    result *= base;
  return result;
}

/// Calls `visit` for each entry of the product, with its position and those of
/// its factors' entries.
void forEachEntry(KroneckerShape shape, auto visit) {
  auto digitsOfAll = [&](int64_t base) {
    std::vector<int64_t> digits;
    for (int64_t value : llvm::seq(power(base, shape.count)))
      for (int64_t k = shape.count; k-- > 0;)
        digits.push_back(value / power(base, k) % base);
    return digits;
  };
  std::vector<int64_t> rows = digitsOfAll(shape.rows);
  std::vector<int64_t> columns = digitsOfAll(shape.columns);
  llvm::SmallVector<int64_t, 3> places(shape.count);
  size_t position = 0;
  for (size_t row = 0; row < rows.size(); row += shape.count)
    for (size_t column = 0; column < columns.size(); column += shape.count) {
      for (auto [k, place] : llvm::enumerate(places))
        place = rows[row + k] * shape.columns + columns[column + k];
      visit(position++, llvm::ArrayRef(places));
    }
}

double magnitude(double entry) { return std::abs(entry); }

} // namespace

std::optional<KroneckerShape> KroneckerShape::of(int64_t count, int64_t allRows,
                                                 int64_t allColumns) {
  auto root = [&](int64_t extent) {
    return int64_t(std::lround(std::pow(double(extent), 1.0 / double(count))));
  };
  KroneckerShape shape{count, root(allRows), root(allColumns)};
  if (power(shape.rows, count) != allRows ||
      power(shape.columns, count) != allColumns)
    return std::nullopt;
  return shape;
}

llvm::SmallVector<Entries, 3> fitKronecker(llvm::ArrayRef<double> matrix,
                                           KroneckerShape shape) {
  llvm::SmallVector<Entries, 3> factors(shape.count,
                                        Entries(shape.rows * shape.columns));
  size_t pivot =
      std::ranges::max_element(matrix, {}, magnitude) - matrix.begin();
  double scale = matrix[pivot];
  if (scale == 0)
    return factors;
  // From this start, the first update of a factor takes the entries in line
  // with the largest one.
  forEachEntry(shape, [&](size_t position, llvm::ArrayRef<int64_t> places) {
    for (size_t k = 0; position == pivot && k < places.size(); ++k)
      factors[k][places[k]] = 1;
  });
  constexpr int64_t sweeps = 2;
  for (int64_t step = 0; step < sweeps * shape.count; ++step) {
    size_t own = step % shape.count;
    Entries sums(factors[own].size()), norms(sums.size());
    forEachEntry(shape, [&](size_t position, llvm::ArrayRef<int64_t> places) {
      double others = 1;
      for (auto [k, place] : llvm::enumerate(places))
        others *= k == own ? 1 : factors[k][place];
      sums[places[own]] += matrix[position] / scale * others;
      norms[places[own]] += others * others;
    });
    for (auto [entry, sum, norm] : llvm::zip_equal(factors[own], sums, norms))
      entry = sum / norm;
  }
  for (double &entry : factors.back())
    entry *= scale;
  return factors;
}

Entries multiplyKronecker(llvm::ArrayRef<Entries> factors,
                          KroneckerShape shape) {
  Entries product;
  forEachEntry(shape, [&](size_t, llvm::ArrayRef<int64_t> places) {
    double &entry = product.emplace_back(1);
    for (auto [factor, place] : llvm::zip_equal(factors, places))
      entry *= factor[place];
  });
  return product;
}

} // namespace dagplan::fusion
