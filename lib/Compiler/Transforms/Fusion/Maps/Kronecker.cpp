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

using Factors = llvm::SmallVector<Entries, 3>;

/// Tells most other matrices apart at a glance. If the leading digits of two
/// entries' rows and columns are swapped, their product must stay the same.
bool passesSamples(llvm::ArrayRef<double> matrix, KroneckerShape shape,
                   size_t pivot) {
  constexpr size_t samples = 16;
  constexpr double tolerance = 1e-3;
  auto columns = size_t(power(shape.columns, shape.count));
  auto lowDigitsOf = [&](size_t position) {
    return position / columns % power(shape.rows, shape.count - 1) * columns +
           position % (columns / shape.columns);
  };
  auto at = [&](size_t high, size_t low) {
    return matrix[high - lowDigitsOf(high) + lowDigitsOf(low)] / matrix[pivot];
  };
  return llvm::all_of(llvm::seq(samples), [&](size_t k) {
    size_t other = k * (matrix.size() / samples + 1) % matrix.size();
    return std::abs(at(other, other) - at(other, pivot) * at(pivot, other)) <=
           tolerance;
  });
}

/// The last factor has the scale of the matrix, and the largest entry of each
/// other one is about 1.
Factors fit(llvm::ArrayRef<double> matrix, KroneckerShape shape, size_t pivot) {
  Factors factors(shape.count, Entries(shape.rows * shape.columns));
  double scale = matrix[pivot];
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

/// Moves powers of two to the other factors from the last, until none of them
/// has a column that shrinks its partial sums. Returns false if that would take
/// too much of the range at its other end.
bool balance(Factors &factors, int64_t columns) {
  constexpr double leastColumn = 0x1p-6;
  for (Entries &factor : llvm::drop_end(factors)) {
    Entries largest(columns);
    for (auto [position, entry] : llvm::enumerate(factor))
      largest[position % columns] =
          std::max(largest[position % columns], std::abs(entry));
    double least = *llvm::min_element(largest);
    if (!(least >= leastColumn))
      return false;
    for (auto [own, last] : llvm::zip_equal(factor, factors.back())) {
      own = std::ldexp(own, -std::ilogb(least));
      last = std::ldexp(last, std::ilogb(least));
    }
  }
  return true;
}

/// Whether the entries have so few bits, as small whole numbers do, that their
/// products with other such numbers are exact.
bool areShort(llvm::ArrayRef<double> entries, bool isSingle) {
  return llvm::all_of(entries, [&](double entry) {
    int exponent = 0;
    double digits =
        std::ldexp(std::frexp(entry, &exponent), isSingle ? 16 : 40);
    return digits == std::floor(digits);
  });
}

/// Whether the factors multiply to the matrix without any rounding.
bool areExact(const Factors &factors, llvm::ArrayRef<double> matrix,
              KroneckerShape shape) {
  bool isExact = true;
  forEachEntry(shape, [&](size_t position, llvm::ArrayRef<int64_t> places) {
    double entry = 1;
    for (auto [factor, place] : llvm::zip_equal(factors, places)) {
      double product = entry * factor[place];
      isExact &= std::fma(entry, factor[place], -product) == 0;
      entry = product;
    }
    isExact &= entry == matrix[position];
  });
  return isExact;
}

bool agree(const Factors &factors, llvm::ArrayRef<double> matrix,
           KroneckerShape shape, const Agreement &agreement) {
  auto columns = size_t(power(shape.columns, shape.count));
  bool isClose = true;
  double error = 0, allowed = 0;
  forEachEntry(shape, [&](size_t position, llvm::ArrayRef<int64_t> places) {
    double entry = 1;
    for (auto [factor, place] : llvm::zip_equal(factors, places))
      entry *= factor[place];
    error += std::abs(entry - matrix[position]);
    allowed += agreement.relative * std::abs(agreement.sizes[position]);
    if (agreement.isByRows && (position + 1) % columns != 0)
      return;
    isClose &= std::isfinite(allowed) &&
               error <= (agreement.isByRows ? 2 : 1) * allowed;
    error = allowed = 0;
  });
  return isClose;
}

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

std::optional<Factors> findKroneckerFactors(llvm::ArrayRef<double> matrix,
                                            KroneckerShape shape,
                                            const Agreement &agreement) {
  size_t pivot =
      std::ranges::max_element(matrix, {}, magnitude) - matrix.begin();
  if (!passesSamples(matrix, shape, pivot))
    return std::nullopt;
  Factors factors = fit(matrix, shape, pivot);
  if (!balance(factors, shape.columns))
    return std::nullopt;
  for (Entries &factor : factors)
    for (double &entry : factor)
      entry = agreement.isSingle ? float(entry) : entry;
  // Sums that are exact in any order must stay so.
  if (areShort(matrix, agreement.isSingle)
          ? !areExact(factors, matrix, shape)
          : !agree(factors, matrix, shape, agreement))
    return std::nullopt;
  return factors;
}

} // namespace dagplan::fusion
