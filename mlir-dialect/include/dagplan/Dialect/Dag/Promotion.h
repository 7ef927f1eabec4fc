#pragma once

#include "dagplan/Support/DType.h"

#include "llvm/ADT/ArrayRef.h"

namespace dagplan::dag {

/// `numpy.promote_types`.
DType promote(DType a, DType b);

/// `numpy.result_type`, which is not a fold of `promote` from the left.
DType resultType(llvm::ArrayRef<DType> types);

} // namespace dagplan::dag
