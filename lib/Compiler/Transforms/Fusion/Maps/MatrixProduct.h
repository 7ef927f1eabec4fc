// Multiplies two constant matrices at plan time.

#pragma once

#include "dagplan/Compiler/Scalar/Evaluate.h"

namespace dagplan::fusion {

struct MatrixProduct {
  std::string bytes;
  /// The entries of |A| |B|, which bound the error of applying B and then A.
  std::vector<double> magnitudes;
};

/// Returns `array` with the square `matrix` applied along `axis`,
/// where `summed` is the matrix's axis that is summed over. Both have one float
/// type, and finite entries.
///
/// An entry of a product A B with inner length n is returned as zero if it is
/// at most n eps (|A| |B|). Applying the factors one after the other can make
/// an error of that size, so such an entry is rounding noise. In single
/// precision that bound would cover true entries, so it is only eps (|A| |B|),
/// the noise of factors that were rounded from double precision.
MatrixProduct multiplyWithoutNoise(const scalar::ConstantArray &matrix,
                                   int64_t summed,
                                   const scalar::ConstantArray &array,
                                   int64_t axis);

} // namespace dagplan::fusion
