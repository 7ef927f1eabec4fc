// Maps exceptions to status codes, and checks the arrays that C callers pass.

#include "Boundary.h"

namespace dagplan::capi {

static_assert(DagplanInt64 == int(DType::Int64) &&
              DagplanUInt64 == int(DType::UInt64) &&
              DagplanComplex128 == int(DType::Complex128));

DagplanStatus *statusOfException() noexcept {
  // The message is short enough for std::string to hold it without allocating.
  static DagplanStatus outOfMemory{DagplanOutOfMemory, "out of memory", true};
  try {
    try {
      throw;
    } catch (const InvalidArgument &error) {
      return new DagplanStatus{DagplanInvalidArgument, error.what()};
    } catch (const TimeoutError &error) {
      return new DagplanStatus{DagplanTimedOut, error.what()};
    } catch (const runtime::NotFiniteError &error) {
      return new DagplanStatus{DagplanNotFinite, error.what()};
    } catch (const std::bad_alloc &) {
      return &outOfMemory;
    } catch (const std::exception &error) {
      return new DagplanStatus{DagplanFailed, error.what()};
    }
  } catch (...) {
    return &outOfMemory;
  }
}

ArrayView toView(const DagplanArray *array) {
  if (!dagplanDTypeName(notNull(array, "array")->dtype))
    throw InvalidArgument("the array has an unknown dtype");
  ArrayView view{DType(array->dtype)};
  if (array->axes > 0)
    view.shape.assign(notNull(array->shape, "array->shape"),
                      array->shape + array->axes);
  std::optional<int64_t> bytes = checkedBytes(view.dtype, view.shape);
  if (!bytes)
    throw InvalidArgument("no array has shape " + describeShape(view.shape));
  if (*bytes > 0)
    view.bytes = {
        static_cast<const char *>(notNull(array->data, "array->data")),
        static_cast<size_t>(*bytes)};
  return view;
}

} // namespace dagplan::capi
