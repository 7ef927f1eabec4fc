// Computes a product of constants in double precision, together with the bound
// on its rounding error.

#include "MatrixProduct.h"

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace dagplan::fusion {

MatrixProduct multiplyWithoutNoise(const scalar::ConstantArray &matrix,
                                   int64_t summed,
                                   const scalar::ConstantArray &array,
                                   int64_t axis) {
  assert(isFloat(array.dtype) && matrix.dtype == array.dtype);
  int64_t length = array.shape[axis];
  int64_t inner = llvm::product_of(array.shape.drop_front(axis + 1));
  int64_t width = llvm::product_of(array.shape) / length;
  // The array is viewed as `length` rows of `width` columns.
  auto positionOf = [&](int64_t row, int64_t column) {
    return (column / inner * length + row) * inner + column % inner;
  };
  std::vector<double> rows(length * width);
  for (int64_t row = 0; row < length; ++row)
    for (int64_t column = 0; column < width; ++column)
      rows[row * width + column] =
          std::bit_cast<double>(array.element(positionOf(row, column)));

  bool isDouble = array.dtype == DType::Float64;
  double noise = isDouble ? double(length) * DBL_EPSILON : FLT_EPSILON;
  MatrixProduct product{std::string(array.bytes.size(), '\0'),
                        std::vector<double>(length * width)};
  for (int64_t row = 0; row < length; ++row) {
    std::vector<double> sums(width);
    std::vector<double> magnitudes(width);
    for (int64_t k = 0; k < length; ++k) {
      auto factor = std::bit_cast<double>(
          matrix.element(summed == 1 ? row * length + k : k * length + row));
      for (int64_t column = 0; factor != 0 && column < width; ++column) {
        double term = factor * rows[k * width + column];
        sums[column] += term;
        magnitudes[column] += std::abs(term);
      }
    }
    for (int64_t column = 0; column < width; ++column) {
      double entry = sums[column];
      int64_t position = positionOf(row, column);
      product.magnitudes[position] = magnitudes[column];
      if (std::abs(entry) <= noise * magnitudes[column])
        continue;
      auto single = static_cast<float>(entry);
      char *place = &product.bytes[position * itemSize(array.dtype)];
      if (isDouble)
        std::memcpy(place, &entry, sizeof entry);
      else
        std::memcpy(place, &single, sizeof single);
    }
  }
  return product;
}

} // namespace dagplan::fusion
