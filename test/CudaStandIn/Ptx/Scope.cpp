// Looks a name up in a scope and then in its parents.

#include "Scope.h"

#include "dagplan/Support/Fail.h"

#include <charconv>

namespace standin {

std::optional<Symbol> Scope::find(std::string_view name) const {
  if (auto found = symbols.find(name); found != symbols.end())
    return found->second;
  size_t prefix = name.find_last_not_of("0123456789") + 1;
  auto range = ranges.find(name.substr(0, prefix));
  uint32_t index = UINT32_MAX;
  std::from_chars(name.begin() + prefix, name.end(), index);
  if (range != ranges.end() && index < range->second.count)
    return Symbol{{1, range->second.operand.index + index}, range->second.type};
  return parent ? parent->find(name) : std::nullopt;
}

size_t Scope::findLabel(std::string_view name) const {
  if (auto found = labels.find(name); found != labels.end())
    return found->second;
  if (!parent)
    dagplan::fail("unknown label ", name);
  return parent->findLabel(name);
}

} // namespace standin
