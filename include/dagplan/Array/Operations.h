// Builds the nodes of the graph format's ops on whole arrays. Each function
// throws an Error where NumPy raises, and an axis may be negative.

#pragma once

#include "dagplan/Array/Node.h"
#include "dagplan/Rules/Indexing.h"

namespace dagplan::array {

using Extents = std::vector<int64_t>;

/// Returns any op, whose type the caller knows. `fields` holds its JSON members
/// other than the id, the operands and the type.
NodeRef createOperation(std::string op, std::string fields, rules::TypeRef type,
                        Operands operands);

/// `operands` has the array and then the index arrays.
NodeRef index(Operands operands, rules::IndexEntries entries);
NodeRef reshape(const NodeRef &a, Extents shape);
NodeRef transpose(const NodeRef &a, Extents axes);
NodeRef roll(const NodeRef &a, int64_t shift, int64_t axis);
NodeRef stack(const Operands &arrays, int64_t axis);
NodeRef concatenate(const Operands &arrays, int64_t axis);
NodeRef einsum(std::string_view spec, const Operands &arrays);
/// `operands` has the values, the columns, the row starts and the dense factor.
NodeRef csrMatmul(const Operands &operands);
/// `name` is "sum", "prod", "min", "max", "all" or "any".
NodeRef reduce(std::string_view name, const NodeRef &a, Extents axes);

/// These two return a copy of `a` after a write. `entries` has no index array.
NodeRef assign(const NodeRef &a, rules::IndexEntries entries,
               const NodeRef &value);
NodeRef scatter(const NodeRef &a, const NodeRef &indices, const NodeRef &values,
                bool adds);
NodeRef cumsum(const NodeRef &a, int64_t axis);
NodeRef argExtreme(const NodeRef &a, int64_t axis, bool isMax);

} // namespace dagplan::array
