#pragma once

#include "Glue.h"

namespace dagplan::python {

/// Memory for results, which belongs to one array until that is collected.
/// Large blocks are then kept for later results, because mapping fresh pages
/// can cost more than a step. All jobs share them, under the GIL, until the
/// last is gone.
class ResultPool {
public:
  ResultPool();
  ResultPool(const ResultPool &) = delete;
  ResultPool &operator=(const ResultPool &) = delete;
  ~ResultPool();

  /// Its `data()` are aligned to 64 bytes.
  static nb::capsule take(size_t bytes);
  /// The bytes that arrays have, and those that are kept for later ones.
  static std::pair<size_t, size_t> usage();
};

} // namespace dagplan::python
