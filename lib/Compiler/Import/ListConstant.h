// Reads a constant that is written in the graph as nested lists.

#pragma once

#include "JsonTree.h"

#include "dagplan/Support/Array.h"

namespace dagplan::importer {

/// Without `dtype`, the array gets the one that NumPy would infer. With it,
/// each element must fit that dtype.
Array readListConstant(const Json &value, std::optional<DType> dtype);

} // namespace dagplan::importer
