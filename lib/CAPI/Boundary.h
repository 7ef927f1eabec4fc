#pragma once

#include "dagplan-c/Core.h"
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

/// Turns C's arguments into C++'s, and exceptions into statuses.
namespace dagplan::capi {

class InvalidArgument : public Error {
public:
  using Error::Error;
};

/// In a handler.
DagplanStatus *statusOfException() noexcept;

/// The body of each function that returns a status.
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

/// Sets `*out` to what `make` returns in a unique_ptr, or to null.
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
