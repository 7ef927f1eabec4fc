// Keeps a selection as a sorted list.

#include "Selection.h"

#include <algorithm>
#include <cassert>

namespace dagplan::origin {

Selection::Selection(std::vector<int64_t> positions, int64_t size) {
  if (!isMostOf(std::ssize(positions), size))
    list = std::make_shared<std::vector<int64_t>>(std::move(positions));
}

int64_t Selection::slotOf(int64_t position) const {
  if (!list)
    return position;
  auto found = std::ranges::lower_bound(*list, position);
  assert(found != list->end() && *found == position && "it was not computed");
  return found - list->begin();
}

void Selection::add(const Selection &other, int64_t size) {
  if (isAll() || isSameAs(other))
    return;
  if (other.isAll() || std::ranges::includes(*other.list, *list)) {
    *this = other;
  } else if (!std::ranges::includes(*list, *other.list)) {
    std::vector<int64_t> both;
    std::ranges::set_union(*list, *other.list, std::back_inserter(both));
    *this = {std::move(both), size};
  }
}

} // namespace dagplan::origin
