// Holds what both extension modules need to call the C API, which is the only
// way in which they use dagplan.

#pragma once

#include "dagplan-c/Core.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <optional>
#include <shared_mutex>

namespace dagplan::python {

namespace nb = nanobind;

template <auto Destroy>
struct Destroyer {
  void operator()(auto *handle) const { Destroy(handle); }
};
template <typename T, auto Destroy>
using Handle = std::unique_ptr<T, Destroyer<Destroy>>;

struct Communicator {
  Handle<DagplanCommunicator, dagplanCommunicatorDestroy> handle;
};

/// Destroys a failed status and raises its exception. It needs the GIL.
void check(DagplanStatus *status);

/// Long calls hold this lock shared. A fork waits for them, so that its child
/// inherits no held lock and no half-done step.
std::shared_mutex &forkGate();

/// Releases the GIL. Unlike nanobind's class, it does not abort the process
/// when a daemon thread returns after the interpreter has shut down.
class WithoutGil {
public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil &) = delete;
  WithoutGil &operator=(const WithoutGil &) = delete;
  ~WithoutGil();

private:
  PyThreadState *thread = PyEval_SaveThread();
};

/// Checks the status of `call()`, which runs without the GIL.
void checkWithoutGil(auto call) {
  DagplanStatus *status = nullptr;
  {
    WithoutGil released;
    std::shared_lock gate(forkGate());
    status = call();
  }
  check(status);
}

using DenseArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

/// These two return nothing for a dtype that dagplan does not have.
std::optional<DagplanDType> fromDlpack(nb::dlpack::dtype dtype);
std::optional<DagplanArray> toArray(const DenseArray &array);
nb::dlpack::dtype toDlpack(DagplanDType dtype);

} // namespace dagplan::python
