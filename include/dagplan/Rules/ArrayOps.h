// The result types of the operations on whole arrays, other than indexing and
// einsums. They take arguments in normal form: no axis or extent is negative.

#pragma once

#include "dagplan/Rules/Shapes.h"

namespace dagplan::rules {

/// Counts a negative axis from the end.
int64_t normaliseAxis(int64_t axis, size_t axes);

/// Replaces an extent of -1 by the one that gives the shape `size` elements.
void resolveUnknownExtent(std::span<int64_t> shape, int64_t size);

ArrayType inferStack(TypeRefs inputs, int64_t axis);
ArrayType inferConcatenate(TypeRefs inputs, int64_t axis);
ArrayType inferRoll(TypeRef input, int64_t shift, int64_t axis);
ArrayType inferTranspose(TypeRef input, std::span<const int64_t> axes);
ArrayType inferReshape(TypeRef input, ShapeRef shape);
ArrayType inferUpdate(TypeRef input, TypeRef rows, TypeRef start, int64_t axis);
ArrayType inferCsrMatmul(TypeRef values, TypeRef columns, TypeRef rowStarts,
                         TypeRef x);
ArrayType inferCumsum(TypeRef input, int64_t axis);
/// Serves both `argmin` and `argmax`.
ArrayType inferArgExtremum(TypeRef input, int64_t axis);
ArrayType inferScatter(TypeRef input, TypeRef indices, TypeRef values);

} // namespace dagplan::rules
