// The exceptions that report a fault to the user.

#pragma once

#include <stdexcept>

namespace dagplan {

/// Reports a fault of the input or the run. LLVM is built without exceptions,
/// so code that a pass calls must catch this before the pass returns.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Reports a wait that ran out of time. A command then exits with 3.
class TimeoutError : public Error {
public:
  using Error::Error;
};

} // namespace dagplan
