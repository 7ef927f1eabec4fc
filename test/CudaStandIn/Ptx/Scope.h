// The symbol table for the registers, variables and labels of a PTX function.

#pragma once

#include "Kernel.h"

#include <unordered_map>

namespace standin {

struct Symbol {
  Operand operand;
  Type type;
  /// A declaration `%r<count>` makes this many registers, from `operand` on.
  uint32_t count = 0;
};

/// The names that one pair of braces declares.
struct Scope {
  std::optional<Symbol> find(std::string_view name) const;
  size_t findLabel(std::string_view name) const;

  const Scope *parent = nullptr;
  std::unordered_map<std::string_view, Symbol> symbols, ranges;
  std::unordered_map<std::string_view, size_t> labels;
};

} // namespace standin
