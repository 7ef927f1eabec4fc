// Declares the allocator of the arrays that a call returns to Python.

#pragma once

#include "Glue.h"

namespace dagplan::python {

/// A block belongs to one array until that is collected. Large blocks are then
/// kept for later results, because mapping fresh pages can cost more than a
/// step. All jobs share the blocks, under the GIL. They are freed when the last
/// ResultPool is destroyed.
class ResultPool {
public:
  ResultPool();
  ResultPool(const ResultPool &) = delete;
  ResultPool &operator=(const ResultPool &) = delete;
  ~ResultPool();

  /// The capsule's `data()` is aligned to 64 bytes.
  static nb::capsule take(size_t bytes);
  /// Returns the bytes that arrays are using, and the bytes that are kept for
  /// reuse.
  static std::pair<size_t, size_t> usage();
};

} // namespace dagplan::python
