// Declares the value of a lazy array that lies on a GPU.

#pragma once

#include "Glue.h"
#include "dagplan-c/Gpu.h"

namespace dagplan::python {

using GpuArrayHandle = Handle<DagplanGpuArray, dagplanGpuArrayDestroy>;

/// It is made and destroyed with the GIL, since destroying one can call other
/// libraries.
class GpuArray {
public:
  explicit GpuArray(GpuArrayHandle given);
  GpuArray(const GpuArray &) = delete;
  ~GpuArray();

  /// Returns a new Python object that owns the array.
  static nb::object wrap(GpuArrayHandle given);

  /// The number of arrays that are alive.
  static inline size_t count = 0;
  GpuArrayHandle handle;
  DagplanGpuArrayInfo info{};
};

} // namespace dagplan::python
