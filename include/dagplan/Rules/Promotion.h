// NumPy's rules for mixing dtypes and for converting between integer dtypes.

#pragma once

#include "dagplan/Support/DType.h"

#include <algorithm>
#include <cassert>
#include <functional>

namespace dagplan::rules {

/// The same as `numpy.promote_types`.
DType promote(DType a, DType b);

/// The same as `numpy.result_type` of the dtypes that `dtypeOf` gives for
/// `items`. This differs from folding `promote` from the left.
template <typename Items, typename DTypeOf = std::identity>
DType promoteAll(const Items &items, DTypeOf dtypeOf = {}) {
  assert(!std::ranges::empty(items));
  // Starting from the highest kind keeps int8 and uint16 from meeting as int32,
  // which would widen a float32 that holds them both.
  DType result =
      std::invoke(dtypeOf, *std::ranges::max_element(items, {}, dtypeOf));
  for (const auto &item : items)
    result = promote(result, std::invoke(dtypeOf, item));
  return result;
}

/// Converts `value` to the integer or Bool `type` as `astype` does, and extends
/// it to 64 bits again according to the type's signedness.
int64_t wrapInteger(int64_t value, DType type);

} // namespace dagplan::rules
