#pragma once

#include "Json.h"

#include "dagplan/Support/Array.h"

namespace dagplan::importer {

/// The array of a constant's `value`. Without `dtype` it has NumPy's for those
/// lists; with one, each element must fit it.
Array readListConstant(const Json &value, std::optional<DType> dtype);

} // namespace dagplan::importer
