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

/// As `notNull`, with the cause that placement's errors start with.
template <typename T>
T &given(T *pointer, std::string_view name) {
  if (!pointer)
    throw InvalidArgument(concat("bad argument: '", name, "' is null"));
  return *pointer;
}

template <typename T>
std::span<T> toSpan(T *first, size_t count, std::string_view name) {
  return {count == 0 ? first : &given(first, name), count};
}

inline placement::Extents toExtents(DagplanIntegers list,
                                    std::string_view name) {
  return toSpan(list.values, list.count, name);
}

/// Sets `*out` to a new handle of what `make` returns, or to null.
template <typename Handle>
DagplanStatus *wrap(Handle **out, auto make) noexcept {
  return guarded([&] {
    given(out, "out") = nullptr;
    *out = std::make_unique<Handle>(make()).release();
  });
}

} // namespace dagplan::capi
