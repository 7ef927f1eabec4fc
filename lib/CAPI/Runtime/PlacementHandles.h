// Holds the handles and argument checks that the placement functions share.

#pragma once

#include "CAPI/Boundary.h"
#include "dagplan-c/Placement.h"
#include "dagplan/Runtime/Placement/Place.h"

struct DagplanMapping {
  dagplan::placement::Mapping mapping;
};

struct DagplanGrid {
  dagplan::placement::Grid grid;
};

namespace dagplan::capi {

/// Works like `notNull`, but its message starts with a cause, as all errors of
/// the placement library do.
template <typename T>
T &required(T *pointer, std::string_view name) {
  if (!pointer)
    throw InvalidArgument(concat("bad argument: '", name, "' is null"));
  return *pointer;
}

template <typename T>
std::span<T> toSpan(T *first, size_t count, std::string_view name) {
  return {count == 0 ? first : &required(first, name), count};
}

inline placement::Extents toExtents(DagplanIntegers list,
                                    std::string_view name) {
  return toSpan(list.values, list.count, name);
}

/// Sets `*out` to a new handle for what `make` returns, or to null if that
/// fails.
template <typename Handle>
DagplanStatus *createHandle(Handle **out, auto make) noexcept {
  return guarded([&] {
    required(out, "out") = nullptr;
    *out = std::make_unique<Handle>(make()).release();
  });
}

} // namespace dagplan::capi
