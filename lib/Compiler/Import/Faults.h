#pragma once

#include "dagplan/Support/Fail.h"

#include "mlir/IR/Location.h"
#include "llvm/Support/Error.h"

namespace dagplan::importer {

/// An Error that has found its place in the graph. It is no Error itself, so
/// the places around that one let it pass.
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
  try {
    return action();
  } catch (const Error &error) {
    fail(kind, " '", name, "': ", error.what());
  }
}

template <typename T>
T orFail(llvm::Expected<T> value) {
  if (!value)
    fail(llvm::toString(value.takeError()));
  return std::move(*value);
}

/// "a -> b -> a", with the middle of a long cycle left out.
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
