// Turns statuses into Python exceptions, maps dtypes, and makes forks and
// shutdown safe.

#include "Glue.h"

#include <algorithm>
#include <array>

#include <pthread.h>
#include <unistd.h>

namespace dagplan::python {
namespace {

constexpr nb::dlpack::dtype complexOf(uint8_t bits) {
  return {static_cast<uint8_t>(nb::dlpack::dtype_code::Complex), bits, 1};
}

/// These are in the order of DagplanDType.
constexpr std::array dtypes{
    nb::dtype<bool>(),     nb::dtype<int8_t>(),   nb::dtype<int16_t>(),
    nb::dtype<int32_t>(),  nb::dtype<int64_t>(),  nb::dtype<uint8_t>(),
    nb::dtype<uint16_t>(), nb::dtype<uint32_t>(), nb::dtype<uint64_t>(),
    nb::dtype<float>(),    nb::dtype<double>(),   complexOf(64),
    complexOf(128)};

std::shared_mutex gate;
/// The child makes the lock anew, because its thread has another id and so
/// cannot unlock it.
[[maybe_unused]] const int forkHandlers =
    pthread_atfork([] { gate.lock(); }, [] { gate.unlock(); },
                   [] { std::construct_at(&gate); });

} // namespace

void check(DagplanStatus *status) {
  if (!status)
    return;
  Handle<DagplanStatus, dagplanStatusDestroy> owner(status);
  nb::object error =
      nb::module_::import_("dagplan.errors")
          .attr("from_status")(static_cast<int>(dagplanStatusCode(status)),
                               nb::bytes(dagplanStatusMessage(status)));
  PyErr_SetObject(error.type().ptr(), error.ptr());
  nb::raise_python_error();
}

std::shared_mutex &forkGate() { return gate; }

WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    // Python has shut down and is ending this thread with pthread_exit.
    // Unwinding would drop references without the GIL, so the thread sleeps
    // instead.
    while (true)
      pause();
  }
}

std::optional<DagplanDType> fromDlpack(nb::dlpack::dtype dtype) {
  const auto *found = std::ranges::find(dtypes, dtype);
  if (found == dtypes.end())
    return std::nullopt;
  return DagplanDType(found - dtypes.begin());
}

std::optional<DagplanArray> toArray(const DenseArray &array) {
  std::optional<DagplanDType> dtype = fromDlpack(array.dtype());
  if (!dtype)
    return std::nullopt;
  return DagplanArray{*dtype, array.ndim(), array.shape_ptr(), array.data()};
}

nb::dlpack::dtype toDlpack(DagplanDType dtype) { return dtypes[dtype]; }

} // namespace dagplan::python
