// Adds to an Error the place in the graph that caused it.

#pragma once

#include "dagplan/Support/Fail.h"

#include "mlir/IR/Location.h"

namespace dagplan::importer {

/// An error with its location. It does not derive from Error, so that an
/// enclosing `at` or `within` lets it pass unchanged.
struct LocatedError : std::exception {
  LocatedError(mlir::Location location, std::string message)
      : location(location), message(std::move(message)) {}

  mlir::Location location;
  std::string message;
};

/// Runs `action`, and gives `location` to any Error that it throws.
template <typename Action>
auto at(mlir::Location location, Action action) {
  try {
    return action();
  } catch (const Error &error) {
    throw LocatedError(location, error.what());
  }
}

/// Runs `action`, and starts any Error that it throws with `kind 'name'`.
template <typename Action>
auto within(llvm::StringRef kind, llvm::StringRef name, Action action) {
  return withErrorContext([&] { return concat(kind, " '", name, "'"); },
                          action);
}

/// Formats a cycle as "a -> b -> a", and leaves out the end of a long one.
template <typename NameOf>
std::string describeCycle(llvm::ArrayRef<size_t> cycle, NameOf nameOf) {
  constexpr size_t maxShown = 12;
  std::string text;
  for (size_t item : cycle.take_front(maxShown))
    text += concat(nameOf(item), " -> ");
  if (cycle.size() > maxShown)
    text += concat("(", cycle.size() - maxShown, " more) -> ");
  return concat(text, nameOf(cycle.front()));
}

} // namespace dagplan::importer
