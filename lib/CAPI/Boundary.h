// Turns the arguments of C functions into C++ values, and exceptions into
// statuses.

#pragma once

#include "dagplan-c/Core.h"
#include "dagplan/Runtime/Core/FailedStep.h"
#include "dagplan/Runtime/Transport/Communicator.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

struct DagplanStatus {
  DagplanCode code;
  std::string message;
  bool isStatic = false;
};

struct DagplanCommunicator {
  std::shared_ptr<dagplan::runtime::Communicator> peers;
};

struct DagplanFailedStep {
  const dagplan::runtime::FailedStep &step;
};

namespace dagplan::capi {

class InvalidArgument : public Error {
public:
  using Error::Error;
};

/// Converts the exception that is being handled.
DagplanStatus *statusOfException() noexcept;

/// Runs the body of a C function, and returns its exception as a status.
DagplanStatus *guarded(auto body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return statusOfException();
  }
}

template <typename T>
T *notNull(T *pointer, std::string_view name) {
  if (!pointer)
    throw InvalidArgument(concat("the argument '", name, "' is null"));
  return pointer;
}

/// Sets `*out` to the object that `make` returns in a unique_ptr, or to null if
/// that fails.
template <typename T>
DagplanStatus *create(T **out, auto make) noexcept {
  return guarded([&] {
    *notNull(out, "out") = nullptr;
    *out = make().release();
  });
}

auto &elementAt(auto &list, size_t index, std::string_view kind) {
  if (index >= list.size())
    throw InvalidArgument(
        concat("there is no ", kind, " ", index, " among ", list.size()));
  return list[index];
}

ArrayView toView(const DagplanArray *array);

} // namespace dagplan::capi
