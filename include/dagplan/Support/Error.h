#pragma once

#include <stdexcept>

namespace dagplan {

/// A fault of the input or the run, worded for the user. LLVM is built without
/// exceptions, so code that a pass calls catches this before the pass returns.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A wait that ran out of time. A command then exits with 3.
class TimeoutError : public Error {
public:
  using Error::Error;
};

} // namespace dagplan
